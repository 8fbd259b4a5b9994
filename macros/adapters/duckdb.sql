{% macro duckdb__text_literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro duckdb__double_type() %}
  {{ return('double') }}
{% endmacro %}

{% macro duckdb__is_nan(expression) %}
  {{ return('isnan(cast(' ~ expression ~ ' as double))') }}
{% endmacro %}

{% macro duckdb__not_multiple_of(expression, step) -%}
  ({{ expression }} is not null and coalesce(
    try_cast(cast({{ expression }} as varchar) as decimal(38, 12)) % cast('{{ step }}' as decimal(38, 12)) <> 0, true))
{%- endmacro %}

{% macro duckdb__matches(expression, pattern) %}
  {# RE2 spells these escapes differently. Pairs are consumed whole, so an escaped backslash is safe. #}
  {% set parts = [] %}
  {% for token in modules.re.findall('\\\\u[0-9a-fA-F]{4}|\\\\.|[^\\\\]+|\\\\', pattern, modules.re.S) %}
    {% do parts.append('\\z' if token == '\\Z' else '\\x{' ~ token[2:] ~ '}' if token[:2] == '\\u' else token) %}
  {% endfor %}
  {{ return('regexp_matches(' ~ expression ~ ', ' ~ accord.text_literal(parts | join) ~ ')') }}
{% endmacro %}

{% macro duckdb__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.to_utc_by_type('lower(typeof(' ~ expression ~ '))', expression, timezone, end_of_day)) }}
{% endmacro %}

{% macro duckdb__epoch_to_utc(expression, milliseconds_per_unit) -%}
  epoch_ms(cast({{ expression }} as bigint) * {{ milliseconds_per_unit }})
{%- endmacro %}

{% macro duckdb__seconds_between(earlier, later) -%}
  (epoch({{ later }}) - epoch({{ earlier }}))
{%- endmacro %}

{% macro duckdb__column_types_sql(relation, names) -%}
  select column_name, lower(column_type) as data_type from (describe select * from {{ relation }})
{%- endmacro %}

{% macro duckdb__is_physical_type(actual, physical_type) -%}
  {{ actual }} = lower(typeof(cast(null as {{ physical_type }})))
{%- endmacro %}

{% macro duckdb__array_size(array) -%}
  len({{ array }})
{%- endmacro %}

{% macro duckdb__array_has_repeats(array) -%}
  list_count({{ array }}) > list_unique({{ array }})
{%- endmacro %}

{% macro duckdb__most_columns() %}
  {{ return(5000) }}
{% endmacro %}

{% macro duckdb__require_transactional_ddl() %}
{% endmacro %}
