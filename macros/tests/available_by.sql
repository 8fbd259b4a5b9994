{#
  Fails unless the newest value is later than one day before the last deadline that has passed.

  time        the daily deadline, such as 07:00 Europe/Berlin
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  private     true to keep the measured value out of logs and history
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test available_by(
  model, column_name=none, time=none, timezone=none, unit=none, private=false,
  row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('available_by', kwargs, 'time, timezone, unit, private, row_filter, monitor') if kwargs %}
  {% set rule = dict(accord.available_by_rule(accord.column_argument('available_by', column_name), time, timezone, unit), private=private) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
