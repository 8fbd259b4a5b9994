{#
  Fails for each row whose text has too few or too many characters.

  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  row_filter                    SQL for the rows to check
  tolerance                     how many may offend: a number or a percentage of the rows
  monitor                       true to record the result and always pass
#}
{% test length(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('length', kwargs, 'min, max, exclusive_min, exclusive_max, row_filter, tolerance, monitor') if kwargs %}
  {% set bounds = accord.bounds_argument('length', min, max, exclusive_min, exclusive_max) %}
  {% set rule = accord.length_rule(accord.column_argument('length', column_name), bounds) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
