{#
  Fails if a query's one number is outside the bounds, or is missing.

  sql                           the query; {model} is the relation and {field} the column
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  outside                       true if the number must not be within the bounds
  private                       true to keep the number out of logs and history
  row_filter                    SQL for the rows to check
  monitor                       true to record the result and always pass
#}
{% test metric(
  model, sql=none, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none,
  outside=false, private=false, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('metric', kwargs, 'sql, min, max, exclusive_min, exclusive_max, outside, private, row_filter, monitor') if kwargs %}
  {% set bounds = accord.bounds_argument('metric', min, max, exclusive_min, exclusive_max) %}
  {% set rule = accord.metric_rule(accord.rows_of('metric', model, row_filter), sql, column_name, bounds, outside, private) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
