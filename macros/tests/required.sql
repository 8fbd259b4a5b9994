{# Fails for each row with a NULL. It is dbt's not_null, plus `row_filter`, `tolerance` and `monitor`. #}
{% test required(model, column_name=none, row_filter=none, tolerance=none, monitor=false) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('required', kwargs) if kwargs %}
  {% set column = accord.column_argument('required', column_name) %}
  {% set violation = column ~ ' is null' %}
  {% if '.' in column %}
    {# A required field such as address.city may be NULL when the whole struct, address, is NULL. #}
    {% set name = '(?:\\w+|"[^"]+"|`[^`]+`)' %}
    {% set field = accord.whole_match('(' ~ name ~ '(?:[.]' ~ name ~ ')*)[.]' ~ name, column) %}
    {% set violation = field[1] ~ ' is not null and ' ~ violation if field else violation %}
  {% endif %}
  {% set rule = accord.rule(
    model, 'required', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='(' ~ violation ~ ')', column_name=column_name, demand='not NULL', safe_on='any'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
