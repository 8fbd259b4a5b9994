{#
  Fails if the number of rows is outside the bounds.

  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
#}
{% test row_count(model, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none, monitor=false) %}
  {% do accord.refuse_unknown('row_count', kwargs) if kwargs %}
  {% set bounds = accord.bounds_argument('row_count', min, max, exclusive_min, exclusive_max) %}
  {% set rule = accord.rule(
    model, 'row_count', row_filter=row_filter, monitor=monitor,
    measured={'count': none}, limits=bounds.limits, limit_text=bounds.text, wording='{measured} row{s}', safe_on='any'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
