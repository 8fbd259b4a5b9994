{% macro duckdb__traits() %}
  {{ return({'has_values': true}) }}
{% endmacro %}

{% macro duckdb__text_literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro duckdb__double_type() %}
  {{ return('double') }}
{% endmacro %}

{% macro duckdb__is_nan(expression) %}
  {{ return('isnan(cast(' ~ expression ~ ' as double))') }}
{% endmacro %}

{% macro duckdb__not_multiple_of(expression, step) %}
  {{ return(accord.not_multiple_by_try_cast(expression, step)) }}
{% endmacro %}

{% macro duckdb__matches(expression, pattern) -%}
  regexp_matches({{ expression }}, {{ accord.text_literal(accord.re2_pattern(pattern)) }})
{%- endmacro %}

{% macro duckdb__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_by_at_time_zone('lower(typeof({}))', expression, timezone, end_of_day)) }}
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
