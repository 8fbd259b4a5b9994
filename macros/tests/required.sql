{#
  Fails for each row with a NULL: dbt's not_null, with the arguments that it lacks.

  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test required(model, column_name=none, row_filter=none, tolerance=none, monitor=false) %}
  {% do accord.refuse_unknown('required', kwargs, 'row_filter, tolerance, monitor') if kwargs %}
  {% set rule = accord.required_rule(accord.column_argument('required', column_name)) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
