{# `to_utc` for warehouses that can name a value's type in SQL and have `at time zone`. #}
{% macro to_utc_by_type(type_name, expression, timezone, end_of_day) -%}
  {%- set wall = 'cast(' ~ expression ~ ' as timestamp)' -%}
  {%- if end_of_day -%}
    {%- set wall = '(case when ' ~ type_name ~ " = 'date' then " ~ wall ~ " + interval '23:59:59.999999' else " ~ wall ~ ' end)' -%}
  {%- endif -%}
  {%- if timezone != 'UTC' -%}
    {%- set wall = '((' ~ wall ~ " at time zone '" ~ timezone ~ "') at time zone 'UTC')" -%}
  {%- endif -%}
  (case when {{ type_name }} = 'timestamp with time zone' then cast({{ expression }} as timestamptz) at time zone 'UTC' else {{ wall }} end)
{%- endmacro %}
