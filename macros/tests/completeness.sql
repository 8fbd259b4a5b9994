{#
  Fails if the last whole day has too small a share of its rows.

  min         a percentage
  expected    the rows of a day; by default the median of the seven days before
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test completeness(
  model, column_name=none, min=none, expected=none, timezone=none, unit=none,
  row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('completeness', kwargs, 'min, expected, timezone, unit, row_filter, monitor') if kwargs %}
  {% set time = accord.time_column_argument('completeness', accord.column_argument('completeness', column_name), timezone, unit) %}
  {% set rule = accord.completeness_rule(time, min, expected) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
