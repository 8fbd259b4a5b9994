{% macro postgres__traits() %}
  {{ return({'has_values': true}) }}
{% endmacro %}

{% macro postgres__text_literal(text) %}
  {# An E string means the same whatever standard_conforming_strings is. #}
  {{ return(('E' if '\\' in text else '') ~ "'" ~ text.replace('\\', '\\\\').replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro postgres__double_type() %}
  {{ return('double precision') }}
{% endmacro %}

{% macro postgres__compare_number(expression, operator, number) %}
  {{ return(accord.compare_as_real('pg_typeof(' ~ expression ~ ") = 'real'::regtype", expression, operator, number)) }}
{% endmacro %}

{% macro postgres__is_nan(expression) -%}
  ({{ expression }}) + 0.0 = 'NaN'
{%- endmacro %}

{% macro postgres__not_multiple_of(expression, step) -%}
  mod(round(cast(cast({{ expression }} as text) as numeric), 12), {{ step }}) <> 0
{%- endmacro %}

{# Left alone, its \b is a backspace, its dot matches a newline, and its classes follow the locale. #}
{% macro postgres__matches(expression, pattern) %}
  {% set flags, body = accord.split_flags(pattern) %}
  {% set options = ('i' if 'i' in flags else '') ~ ('w' if 'm' in flags else '') %}
  {% set spelled = accord.respelled(body, {'.': '.' if 's' in flags else '[^\\n]', '\\z': '\\Z'}, '\\U{:08x}') %}
  {{ return(expression ~ ' ~ ' ~ accord.text_literal(('(?' ~ options ~ ')' if options else '') ~ spelled)) }}
{% endmacro %}

{% macro postgres__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_by_at_time_zone('cast(pg_typeof({}) as text)', expression, timezone, end_of_day)) }}
{% endmacro %}

{% macro postgres__epoch_to_utc(expression, milliseconds_per_unit) -%}
  (timestamp '1970-01-01' + cast({{ expression }} as bigint) * {{ milliseconds_per_unit }} * interval '1 millisecond')
{%- endmacro %}

{% macro postgres__seconds_between(earlier, later) -%}
  (extract(epoch from {{ later }}) - extract(epoch from {{ earlier }}))
{%- endmacro %}

{% macro postgres__column_types_sql(relation, names) %}
  {% if accord.is_candidate(relation) %}
    {{ return(accord.default__column_types_sql(relation, names)) }}
  {% elif not accord.reads_ephemeral() %}
    {{ return(accord.postgres_catalog_types(accord.tested_node().relation_name if relation is string else relation.render())) }}
  {% endif %}
  {# A CTE has no catalog entry, so one row of NULLs is inspected. It shows types, but not their sizes.
     The outer row lends a column that is missing, which would otherwise be a SQL error. #}
  {% set no_rows = '(select * from ' ~ relation ~ ' limit 0) accord_rows' %}
  select column_name, case lower(column_name)
    {%- for name in names %}
    when {{ accord.text_literal(name | lower) }} then (
      select (select cast(pg_typeof({{ adapter.quote(name) }}) as text) from (select 1) accord_one left join {{ no_rows }} on true)
      from (select null as {{ adapter.quote(name) }}) accord_missing)
    {%- endfor %}
    else 'unknown' end as data_type
  from (select accord_rows.* from (select 1) accord_one left join {{ no_rows }} on true) accord_nulls,
    json_object_keys(row_to_json(accord_nulls)) as column_name
{% endmacro %}

{% macro postgres_catalog_types(relation_name) -%}
  select cast(attname as text) as column_name,
    case typtype
      when 'd' then format_type(typbasetype, typtypmod)
      when 'e' then 'enum ' || format_type(atttypid, null)
      when 'c' then 'struct ' || format_type(atttypid, null)
      else format_type(atttypid, atttypmod)
    end as data_type
  from pg_attribute join pg_type on pg_type.oid = atttypid
  where attrelid = cast({{ accord.text_literal(relation_name) }} as regclass) and attnum > 0 and not attisdropped
  order by attnum
{%- endmacro %}

{% macro postgres__is_physical_type(actual, physical_type) %}
  {% set size = modules.re.search('[(][0-9,]+[)]', physical_type | replace(' ', '')) %}
  {% set size = size.group(0) if size and not accord.reads_ephemeral() else '' %}
  {% if size and ',' not in size and physical_type.lower().startswith(('numeric', 'decimal')) %}
    {% set size = size[:-1] ~ ',0)' %}
  {% endif %}
  (regexp_replace({{ actual }}, '^(enum|struct) |[(].*[)]', '', 'g') = cast(pg_typeof(cast(null as {{ physical_type }})) as text)
    and strpos({{ actual }}, '{{ size }}') > 0)
{% endmacro %}

{% macro postgres__query_types(sql) %}
  {% do run_query('create temporary view accord_model_query as select * from (\n' ~ sql ~ '\n) accord_model') %}
  {% set types = run_query(accord.postgres_catalog_types('pg_temp.accord_model_query')).rows %}
  {% do run_query('drop view pg_temp.accord_model_query') %}
  {{ return(types) }}
{% endmacro %}

{% macro postgres__lock_history_creation() %}
  {% call statement('accord_lock_history', auto_begin=true) %}
    select pg_advisory_xact_lock(hashtext('accord_history'))
  {% endcall %}
{% endmacro %}

{% macro postgres__most_columns() %}
  {{ return(1600) }}
{% endmacro %}

{% macro postgres__require_transactional_ddl() %}
{% endmacro %}

{# Grouping spills to disk and takes four times as long as this sort, so it runs only if something repeats. #}
{% macro postgres__count_repeats(columns, rows, repeats) -%}
  {%- set key = '(' ~ columns | join(', ') ~ ')' -%}
  (select case when count({{ key }}) = count(distinct {{ key }}) then 0
    else {{ accord.default__count_repeats(columns, rows, repeats) }} end from {{ rows }})
{%- endmacro %}
