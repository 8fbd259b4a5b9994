{# SQL that several warehouses share. #}

{% macro backslash_literal(text) %}
  {{ return("'" ~ text.replace('\\', '\\\\').replace("'", "\\'").replace('\n', '\\n').replace('\r', '\\r') ~ "'") }}
{% endmacro %}


{#
  `to_utc` from its pieces, in each of which {} stands for the value so far. SQL can't see a column's
  type before it runs, so every piece must be valid for a date and for both kinds of timestamp.
#}
{% macro utc_from_pieces(expression, timezone, end_of_day, is_date, is_zoned, zoned_to_utc, to_wall, to_end_of_day, wall_to_utc) %}
  {% set wall = to_wall.replace('{}', expression) %}
  {% if end_of_day %}
    {% set wall = '(case when ' ~ is_date.replace('{}', expression) ~ ' then ' ~ to_end_of_day.replace('{}', wall) ~ ' else ' ~ wall ~ ' end)' %}
  {% endif %}
  {% if timezone != 'UTC' %}
    {% set wall = wall_to_utc.replace('ZONE', timezone).replace('{}', wall) %}
  {% endif %}
  {{ return('(case when ' ~ (is_zoned ~ ' then ' ~ zoned_to_utc).replace('{}', expression) ~ ' else ' ~ wall ~ ' end)') }}
{% endmacro %}


{% macro utc_by_at_time_zone(type_name, expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date=type_name ~ " = 'date'",
    is_zoned=type_name ~ " = 'timestamp with time zone'",
    zoned_to_utc="cast({} as timestamptz) at time zone 'UTC'",
    to_wall='cast({} as timestamp)',
    to_end_of_day="{} + interval '23:59:59.999999'",
    wall_to_utc="(({} at time zone 'ZONE') at time zone 'UTC')",
  )) }}
{% endmacro %}


{% macro not_multiple_by_try_cast(expression, step) -%}
  ({{ expression }} is not null and coalesce(
    try_cast({{ accord.as_text(expression) }} as decimal(38, 12)) % cast('{{ step }}' as decimal(38, 12)) <> 0, true))
{%- endmacro %}


{% macro repeats_by_array_distinct(array) -%}
  array_size(array_compact({{ array }})) > array_size(array_distinct(array_compact({{ array }})))
{%- endmacro %}


{# For warehouses that widen a 4-byte float before they compare it. #}
{% macro compare_as_real(is_real, expression, operator, number) %}
  {% set plain = expression ~ ' ' ~ operator ~ ' ' ~ number %}
  {# Whole numbers need no care, and a real can't hold the extremes. #}
  {% if number | float == number | float | round or not 1e-37 < number | float | abs < 1e38 %}
    {{ return(plain) }}
  {% endif %}
  {{ return('case when ' ~ is_real ~ ' then ' ~ expression ~ ' ' ~ operator ~ ' cast(' ~ number ~ ' as real) else ' ~ plain ~ ' end') }}
{% endmacro %}


{# `is_physical_type` by asking the warehouse what it calls the type. A type without a size allows any length. #}
{% macro is_type_of_cast(actual, physical_type) %}
  {% set key = 'accord_type ' ~ physical_type %}
  {% set asked = accord.tested_node().get(key) or (accord.can_query_ahead() and accord.query_types('select cast(null as ' ~ physical_type ~ ') as accord_value')[0][1]) %}
  {% set name = accord.remember(accord.tested_node(), key, asked) or physical_type | lower %}
  {% if '(' not in physical_type and 'char' in name %}
    {{ return(actual ~ ' like ' ~ accord.text_literal(name.partition('(')[0] ~ '%')) }}
  {% endif %}
  {{ return(actual ~ ' = ' ~ accord.text_literal(name)) }}
{% endmacro %}
