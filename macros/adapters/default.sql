{# Standard SQL where it is safe. Elsewhere a guess could pass bad data, so the macro asks to be written. #}

{% macro needs_adapter_macro(name) %}
  {% if execute %}
    {% do exceptions.raise_compiler_error('accord: this rule is not supported on ' ~ adapter.type() ~ '. Define the macro `'
      ~ adapter.type() ~ '__' ~ name ~ "` in your project, and put the project first in `dispatch` for the namespace accord.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{% macro default__text_literal(text) %}
  {% if '\\' in text %}
    {{ return(accord.needs_adapter_macro('text_literal')) }}
  {% endif %}
  {{ return("'" ~ dbt.escape_single_quotes(text) ~ "'") }}
{% endmacro %}

{% macro default__double_type() %}
  {{ return(dbt.type_float()) }}
{% endmacro %}

{% macro default__compare_number(expression, operator, number) %}
  {{ return(expression ~ ' ' ~ operator ~ ' ' ~ number) }}
{% endmacro %}

{% macro default__is_nan(expression) %}
  {{ return('lower(cast(' ~ expression ~ ' as ' ~ dbt.type_string() ~ ")) = 'nan'") }}
{% endmacro %}

{% macro default__not_multiple_of(expression, step) %}
  {{ return(accord.needs_adapter_macro('not_multiple_of')) }}
{% endmacro %}

{% macro default__matches(expression, pattern) %}
  {{ return(accord.needs_adapter_macro('matches')) }}
{% endmacro %}

{% macro default__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.needs_adapter_macro('to_utc')) }}
{% endmacro %}

{% macro default__epoch_to_utc(expression, milliseconds_per_unit) %}
  {{ return(accord.needs_adapter_macro('epoch_to_utc')) }}
{% endmacro %}

{% macro default__seconds_between(earlier, later) %}
  {{ return(dbt.datediff(earlier, later, 'second')) }}
{% endmacro %}

{% macro default__column_types_sql(relation, names) %}
  {{ return(accord.needs_adapter_macro('column_types_sql')) }}
{% endmacro %}

{% macro default__is_physical_type(actual, physical_type) %}
  {{ return('replace(' ~ actual ~ ", ' ', '') = " ~ accord.text_literal(physical_type | lower | replace(' ', ''))) }}
{% endmacro %}

{% macro default__unchecked_query_types(sql) %}
  {{ return([]) }}
{% endmacro %}

{% macro default__lock_history_creation() %}
{% endmacro %}

{% macro default__any_item(array, item, predicate) -%}
  exists (select 1 from unnest({{ array }}) as {{ item }}s ({{ item }}) where {{ predicate }})
{%- endmacro %}

{% macro default__array_size(array) -%}
  cardinality({{ array }})
{%- endmacro %}

{% macro default__array_has_repeats(array) -%}
  (select count(item) > count(distinct item) from unnest({{ array }}) as accord_items (item))
{%- endmacro %}

{% macro default__most_columns() %}
  {{ return(1000) }}
{% endmacro %}

{% macro default__percentile(expression, fraction) -%}
  percentile_disc({{ fraction }}) within group (order by {{ expression }})
{%- endmacro %}

{% macro default__require_transactional_ddl() %}
  {{ return(accord.needs_adapter_macro('require_transactional_ddl')) }}
{% endmacro %}

{% macro default__count_repeats(columns, rows, repeats) -%}
  (select count(*) from ({{ repeats }}) accord_repeats)
{%- endmacro %}
