{#
  Fails if the number of rows is outside the bounds.

  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  row_filter                    SQL for the rows to check
  monitor                       true to record the result and always pass
#}
{% test row_count(model, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none, monitor=false) %}
  {% do accord.refuse_unknown('row_count', kwargs, 'min, max, exclusive_min, exclusive_max, row_filter, monitor') if kwargs %}
  {% set rule = accord.row_count_rule(accord.bounds_argument('row_count', min, max, exclusive_min, exclusive_max)) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
