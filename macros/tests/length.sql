{#
  Fails for each row whose text has too few or too many characters.

  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
#}
{% test length(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('length', kwargs) if kwargs %}
  {% set bounds = accord.bounds_argument('length', min, max, exclusive_min, exclusive_max) %}
  {% set length = 'length(' ~ accord.as_text(accord.column_argument('length', column_name)) ~ ')' %}
  {% set rule = accord.rule(
    model, 'length', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='(' ~ accord.beyond_bounds(length, bounds.limits) ~ ')', column_name=column_name,
    limit_text=bounds.text, demand='a number of characters within the limit', safe_on='text'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
