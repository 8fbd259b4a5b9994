{% macro duckdb__traits() %}
  {{ return({'has_values': false}) }}
{% endmacro %}

{% macro duckdb__array_size(array) -%}
  array_length({{ array }})
{%- endmacro %}
