{# dbt dispatches to postgres.sql for what is not here, so this also undoes what Redshift lacks. #}

{# `text` would be 256 bytes, and a cast to it cuts the rest off. #}
{% macro redshift__traits() %}
  {{ return({
    'text_type': 'varchar(65535)',
    'type_patterns': {'json': 'super', 'array_of': 'super', 'struct': 'super'},
  }) }}
{% endmacro %}

{% macro redshift__text_literal(text) %}
  {{ return("'" ~ text.replace('\\', '\\\\').replace("'", "''") ~ "'") }}
{% endmacro %}

{# No function names a column's type, so a value that is exactly the number as a real is taken for one. #}
{% macro redshift__compare_number(expression, operator, number) %}
  {% set is_real = 'cast(' ~ expression ~ ' as double precision) = cast(cast(' ~ number ~ ' as real) as double precision)' %}
  {{ return(accord.compare_as_real(is_real, expression, operator, number)) }}
{% endmacro %}

{% macro redshift__is_nan(expression) -%}
  cast({{ expression }} as double precision) = 'NaN'
{%- endmacro %}

{% macro redshift__not_multiple_of(expression, step) -%}
  {%- set text = accord.as_text(expression) -%}
  case when lower({{ text }}) = 'nan' or lower({{ text }}) like '%inf%' then true
    else mod(cast({{ text }} as decimal(38, 12)), cast('{{ step }}' as decimal(38, 12))) <> 0 end
{%- endmacro %}

{# `p` picks PCRE. `~` is POSIX, which has no way to say where a line or the text ends. #}
{% macro redshift__matches(expression, pattern) -%}
  regexp_instr({{ expression }}, {{ accord.text_literal(accord.perl_pattern(pattern, '(?i)', none)) }}, 1, 1, 0, 'p') > 0
{%- endmacro %}

{# The value's text shows its type: a date has ten characters, and a zoned timestamp ends in an offset. #}
{% macro redshift__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date='length(cast({} as varchar)) = 10',
    is_zoned="(cast({} as varchar) like '%:%+%' or cast({} as varchar) like '%:%-%')",
    zoned_to_utc="timezone('UTC', cast({} as timestamptz))",
    to_wall='cast({} as timestamp)',
    to_end_of_day="{} + interval '86399.999999 seconds'",
    wall_to_utc="convert_timezone('ZONE', 'UTC', {})",
  )) }}
{% endmacro %}

{% macro redshift__seconds_between(earlier, later) -%}
  (datediff(microsecond, {{ earlier }}, {{ later }}) / 1000000.0)
{%- endmacro %}

{% macro redshift__column_types_sql(relation, names) %}
  {{ return(accord.default__column_types_sql(relation, names)) }}
{% endmacro %}

{# The adapter finds a temporary table by its name alone, so no two runs may share one. #}
{% macro redshift__query_types(sql) %}
  {% set table = api.Relation.create(identifier=accord.scratch_relation('types_' ~ invocation_id[:8]).identifier).include(database=false, schema=false) %}
  {% do run_query('create temporary table ' ~ table ~ ' as select * from (\n' ~ sql ~ '\n) accord_query limit 0') %}
  {% set types = [] %}
  {% for column in adapter.get_columns_in_relation(table) %}
    {% do types.append([column.name, column.data_type | lower]) %}
  {% endfor %}
  {% do run_query('drop table ' ~ table) %}
  {{ return(types) }}
{% endmacro %}

{% macro redshift__is_physical_type(actual, physical_type) %}
  {{ return(accord.is_type_of_cast(actual, physical_type)) }}
{% endmacro %}

{% macro redshift__lock_history_creation() %}
{% endmacro %}

{% macro redshift__any_item(array, item, predicate) %}
  {{ return(accord.needs_adapter_macro('any_item')) }}
{% endmacro %}

{% macro redshift__array_size(array) -%}
  get_array_length({{ array }})
{%- endmacro %}

{% macro redshift__array_has_repeats(array) %}
  {{ return(accord.needs_adapter_macro('array_has_repeats')) }}
{% endmacro %}

{% macro redshift__percentile(expression, fraction) %}
  {{ return(none) }}
{% endmacro %}

{# The adapter commits whenever it drops a relation, and can be set to send no transaction at all. #}
{% macro redshift__require_transactional_ddl() %}
  {{ return(accord.default__require_transactional_ddl()) }}
{% endmacro %}

{% macro redshift__count_repeats(columns, rows, repeats) %}
  {{ return(accord.default__count_repeats(columns, rows, repeats)) }}
{% endmacro %}
