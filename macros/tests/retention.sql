{#
  Fails if any value is too old.

  max_age     a duration, such as 1 year
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  private     true to keep the measured value out of logs and history
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test retention(
  model, column_name=none, max_age=none, timezone=none, unit=none, private=false,
  row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('retention', kwargs, 'max_age, timezone, unit, private, row_filter, monitor') if kwargs %}
  {% set rule = dict(accord.retention_rule(accord.column_argument('retention', column_name), max_age, timezone, unit), private=private) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
