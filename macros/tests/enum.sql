{#
  Fails for each row whose value is not listed.

  values      the allowed values; quote text that YAML would read as something else, such as 'NO'
  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test enum(model, column_name=none, values=none, row_filter=none, tolerance=none, monitor=false) %}
  {% do accord.refuse_unknown('enum', kwargs, 'values, row_filter, tolerance, monitor') if kwargs %}
  {% set rule = accord.enum_rule(accord.column_argument('enum', column_name), values) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
