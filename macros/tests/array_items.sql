{#
  Fails for each row whose array has too few, too many or repeated items.

  min, max                      inclusive bounds on the number of items
  exclusive_min, exclusive_max  exclusive bounds
  distinct                      true if no item may repeat
#}
{% test array_items(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, distinct=none,
  row_filter=none, tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('array_items', kwargs) if kwargs %}
  {% set bounds = accord.bounds_argument('array_items', min, max, exclusive_min, exclusive_max, distinct is none) %}
  {% set column = accord.column_argument('array_items', column_name) %}
  {% set violation -%}
    ({{ accord.beyond_bounds(accord.dialect_sql('array_size', array=column), bounds.limits) or '1 = 0' }}
    {%- if distinct %} or {{ accord.dialect_sql('array_has_repeats', array=column) }}{% endif %})
  {%- endset %}
  {% set rule = accord.rule(
    model, 'array_items', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation=violation, column_name=column_name, limit_text=bounds.text, demand=distinct and 'no repeated item'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
