{#
  Fails if the last whole day has too few rows, as a share of the rows that were expected.

  min       a percentage
  expected  the rows of a day; by default the median of the seven days before
  season    week, for the median of the same weekday in the three weeks before
  days      the days of the week that count, such as [mon, tue]
  timezone  the zone of a time column that has none (default UTC)
  unit      s or ms, for a time stored as an epoch
#}
{% test completeness(
  model, column_name=none, min=none, expected=none, timezone=none, unit=none, row_filter=none, monitor=false,
  season=none, days=none
) %}
  {% do accord.refuse_unknown('completeness', kwargs) if kwargs %}
  {% set column = accord.column_argument('completeness', column_name) %}
  {% set time = accord.time_column_argument('completeness', column, timezone, unit) %}
  {% set share = accord.amount_argument('completeness', 'min', min) %}
  {% if not share.whole %}
    {% do accord.refuse('completeness', '`min` must be a percentage such as 99%, got ' ~ min ~ '.') %}
  {% elif season not in (none, 'week') or (season and expected is not none) %}
    {% do accord.refuse('completeness', '`season` must be week, and takes no `expected`, got ' ~ season ~ '.') %}
  {% endif %}
  {% set count = 4 if season else 8 if expected is none else 1 %}
  {% set periods = accord.whole_periods(time, 'day', count, season, accord.days_argument('completeness', days)) %}
  {% set counted = periods.predicates %}
  {% set rule = accord.rule(
    model, 'completeness', row_filter=row_filter, monitor=monitor,
    measured={'count': counted[0]}, period=periods['last'], safe_on=time.safe_on,
    baseline={'median_count': counted[1:]} if expected is none
      else {'number': accord.number_argument('completeness', 'expected', expected)},
    limits=[dict(share, operator='<')], limit_text='min ' ~ share.text,
    wording='{measured} row{s} in the last whole {subject} {baseline}',
    subject='day' ~ (' among ' ~ days | join(', ') if days else '') ~ ', against '
      ~ ("its weekday's median of" if season else 'a median of' if expected is none else 'an expected'),
    second_look=accord.look_past_outage if expected is none else none, parameters={'season': season}
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
