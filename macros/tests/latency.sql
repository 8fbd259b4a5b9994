{#
  Fails if a percentile of the time between two columns is too long.

  start, end  each a column, or {field, timezone, unit}
  percentile  above 0 and up to 100, by nearest rank
  max         a duration
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test latency(
  model, start=none, end=none, percentile=100, max=none,
  row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('latency', kwargs, 'start, end, percentile, max, row_filter, monitor') if kwargs %}
  {% set rule = accord.latency_rule(accord.rows_of('latency', model, row_filter), start, end, percentile, max) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
