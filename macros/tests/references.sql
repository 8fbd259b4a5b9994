{#
  Fails for each row whose key is not in the parent. A key with a NULL in it passes.

  to                 the parent, as ref(...) or source(...)
  to_field           the parent's column
  fields, to_fields  the columns of a composite key, here and in the parent
  row_filter         SQL for the rows to check
  tolerance          how many may offend: a number or a percentage of the rows
  monitor            true to record the result and always pass
#}
{% test references(
  model, column_name=none, to=none, to_field=none, fields=none, to_fields=none, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('references', kwargs, 'to, to_field, fields, to_fields, row_filter, tolerance, monitor') if kwargs %}
  {% set key = accord.key_argument('references', 'column_name', column_name, 'fields', fields) %}
  {% set parent_key = accord.key_argument('references', 'to_field', to_field, 'to_fields', to_fields) %}
  {% set rule = accord.references_rule(key, to, parent_key) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor)) }}
{% endtest %}
