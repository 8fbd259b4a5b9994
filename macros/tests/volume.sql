{#
  Fails if the last whole period has too few or too many rows.

  per         hour or day
  min, max    inclusive bounds; exclusive_min and exclusive_max are exclusive
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test volume(
  model, column_name=none, per='day', min=none, max=none, exclusive_min=none, exclusive_max=none, timezone=none, unit=none,
  row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('volume', kwargs, 'per, min, max, exclusive_min, exclusive_max, timezone, unit, row_filter, monitor') if kwargs %}
  {% set time = accord.time_column_argument('volume', accord.column_argument('volume', column_name), timezone, unit) %}
  {% set rule = accord.volume_rule(time, per, accord.bounds_argument('volume', min, max, exclusive_min, exclusive_max)) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
