{#
  Fails for each row whose value is outside the bounds. NaN is outside every range.

  min, max                      inclusive bounds: numbers, dates, timestamps, or such as "now - 1 day"
  exclusive_min, exclusive_max  exclusive bounds
  multiple_of                   a step that every value must be a multiple of
  timezone                      the zone of a time column that has none (default UTC)
  unit                          s or ms, for a time stored as an epoch
  row_filter                    SQL for the rows to check
  tolerance                     how many may offend: a number or a percentage of the rows
  monitor                       true to record the result and always pass
#}
{% test range(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, multiple_of=none,
  timezone=none, unit=none, row_filter=none, tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('range', kwargs, 'min, max, exclusive_min, exclusive_max, multiple_of, timezone, unit, row_filter, tolerance, monitor') if kwargs %}
  {% set bounds = accord.bounds_argument('range', min, max, exclusive_min, exclusive_max, required=false) %}
  {% set rule = accord.range_rule(accord.column_argument('range', column_name), bounds, multiple_of, timezone, unit) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
