{#
  Fails for each row whose value is outside the bounds. NaN is outside every range.

  min, max                      inclusive bounds: numbers, dates, timestamps, or such as "now - 1 day"
  exclusive_min, exclusive_max  exclusive bounds
  multiple_of                   a step that every value must be a multiple of
  timezone                      the zone of a time column that has none (default UTC)
  unit                          s or ms, for a time stored as an epoch
#}
{% test range(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, multiple_of=none,
  timezone=none, unit=none, row_filter=none, tolerance=none, monitor=false
) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('range', kwargs) if kwargs %}
  {% set column = accord.column_argument('range', column_name) %}
  {% set given = accord.range_arguments(column, min, max, exclusive_min, exclusive_max, multiple_of, timezone, unit) %}
  {% set violation -%}
    {%- if given['numbers'] -%}
      {{ accord.beyond_bounds(column, given['numbers']) }}
      {{- ' or ' ~ accord.dialect_sql('is_nan', expression=column) if max is none and exclusive_max is none }}
    {%- endif -%}
    {%- if given['step'] -%}
      {{ ' or ' if given.numbers }}{{ accord.not_multiple_of(column, given.step) }}
    {%- endif -%}
    {%- for time in given['times'] -%}
      {{ ' or ' if not loop.first }}{{ time.instant }} {{ time.operator }} {{ time.bound }}
    {%- endfor -%}
  {%- endset %}
  {% set rule = accord.rule(
    model, 'range', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='(' ~ violation ~ ')', column_name=column_name, safe_on=given['safe_on'],
    limit_text=given['text'], demand=given['step'] and 'multiple_of ' ~ given.step
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
