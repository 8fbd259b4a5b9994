{#
  Fails for each column that is missing, has another type, or should not be there.

  columns         each column's contract type, such as {id: integer, price: 'decimal(8,2)'}
  physical_types  exact warehouse types, for the columns that need one; each may be a mapping by adapter
  closed          true to refuse columns that are not listed
#}
{% test schema(model, columns=none, physical_types=none, closed=false) %}
  {% do accord.refuse_unknown('schema', kwargs, 'columns, physical_types, closed') if kwargs %}
  {{ return(accord.test_query(model, accord.schema_rule(model, columns, physical_types or {}, closed))) }}
{% endtest %}
