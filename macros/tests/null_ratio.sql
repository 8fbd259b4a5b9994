{#
  Fails if the share of NULLs is outside the bounds. An empty table passes.

  min, max                      inclusive bounds, such as 2% or 0.02
  exclusive_min, exclusive_max  exclusive bounds
  row_filter                    SQL for the rows to check
  monitor                       true to record the result and always pass
#}
{% test null_ratio(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none,
  monitor=false
) %}
  {% do accord.refuse_unknown('null_ratio', kwargs, 'min, max, exclusive_min, exclusive_max, row_filter, monitor') if kwargs %}
  {% set bounds = accord.bounds_argument('null_ratio', min, max, exclusive_min, exclusive_max) %}
  {% set rule = accord.null_ratio_rule(accord.column_argument('null_ratio', column_name), bounds) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
