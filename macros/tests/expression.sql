{#
  Fails for each row for which a condition is false. NULL passes.

  sql  the condition
#}
{% test expression(model, sql=none, column_name=none, row_filter=none, tolerance=none, monitor=false) %}
  {% do accord.refuse_unknown('expression', kwargs) if kwargs %}
  {% set rule = accord.rule(
    model, 'expression', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='not ' ~ accord.sql_argument('expression', 'sql', sql, model),
    demand=accord.sql_argument('expression', 'sql', sql)[2:-2]
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
