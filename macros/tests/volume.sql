{#
  Fails if the last whole period has too few or too many rows.

  per                           hour or day
  days                          the days of the week whose periods are judged, such as [mon, tue]
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  timezone                      the zone of a time column that has none (default UTC)
  unit                          s or ms, for a time stored as an epoch
#}
{% test volume(
  model, column_name=none, per='day', min=none, max=none, exclusive_min=none, exclusive_max=none, timezone=none,
  unit=none, row_filter=none, monitor=false, days=none
) %}
  {% do accord.refuse_unknown('volume', kwargs) if kwargs %}
  {% if per not in ('hour', 'day') %}
    {% do accord.refuse('volume', '`per` must be hour or day, got ' ~ per ~ '.') %}
  {% endif %}
  {% set time = accord.time_column_argument('volume', accord.column_argument('volume', column_name), timezone, unit) %}
  {% set bounds = accord.bounds_argument('volume', min, max, exclusive_min, exclusive_max) %}
  {% set periods = accord.whole_periods(time, per, 1, days=accord.days_argument('volume', days)) %}
  {% set rule = accord.rule(
    model, 'volume', row_filter=row_filter, monitor=monitor,
    measured={'count': periods.predicates[0]}, period=periods['last'],
    limits=bounds.limits, limit_text=bounds.text, safe_on=time.safe_on,
    wording='{measured} row{s} in the last whole {subject}',
    subject=per ~ (' among ' ~ days | join(', ') if days else '')
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
