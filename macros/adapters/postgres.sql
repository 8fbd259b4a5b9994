{#
  An E'...' literal means the same whatever standard_conforming_strings is set to. `has_repeats` exists because grouping
  spills to disk, and takes four times as long as the sort in `count(distinct)`.
#}
{% macro postgres__dialect() %}
  {{ return({
    'inline_rows': 'values',
    'escapes': [('\\', '\\\\'), ("'", "''")],
    'backslash_prefix': 'E',
    'double_type': 'double precision',
    'is_real': "pg_typeof({expression}) = 'real'::regtype",
    'is_nan': "({expression}) + 0.0 = 'NaN'",
    'matches': '{expression} ~ {pattern}',
    'regex_engine': 'tcl',
    'times': {
      'is_date': "cast(pg_typeof({value}) as text) = 'date'",
      'is_zoned': "cast(pg_typeof({value}) as text) = 'timestamp with time zone'",
      'zoned_to_utc': "cast({value} as timestamptz) at time zone 'UTC'",
      'to_wall': 'cast({value} as timestamp)',
      'to_end_of_day': "{value} + interval '23:59:59.999999'",
      'wall_to_utc': "(({value} at time zone {zone}) at time zone 'UTC')",
    },
    'epoch_to_utc': "(timestamp '1970-01-01'"
      ~ " + cast({expression} as bigint) * {milliseconds_per_unit} * interval '1 millisecond')",
    'seconds_between': '(extract(epoch from {later}) - extract(epoch from {earlier}))',
    'has_repeats': '(select count(({columns})) > count(distinct ({columns})) from {rows})',
    'lock_history_creation': "select pg_advisory_xact_lock(hashtext('accord_history'))",
    'most_columns': 1600,
    'add_column': 'add column if not exists',
    'constraints_sql': "select attname, 'not_null' from pg_attribute"
      ~ ' where attrelid = cast({relation_text} as regclass) and attnum > 0 and attnotnull'
      ~ " union all select attname, 'primary_key' from pg_attribute join pg_index on indrelid = attrelid"
      ~ ' where attrelid = cast({relation_text} as regclass) and indisprimary and attnum = any(indkey)',
    'index_sql': 'select indexrelid from pg_index join pg_class on pg_class.oid = indexrelid'
      ~ ' join pg_am on pg_am.oid = relam join pg_attribute on attrelid = indrelid'
      ~ " where indrelid = cast({relation} as regclass) and indisvalid and indpred is null and amname = 'btree'"
      ~ ' and attnum = any((cast(indkey as smallint[]))[0:{count} - 1]) and attname in ({names})'
      ~ ' group by indexrelid having count(*) = {count}',
    'stages_temporarily': true,
    'microbatch_by': 'unique_key',
    'view_sql': 'select pg_get_viewdef(pg_class.oid) as definition from pg_class join pg_namespace'
      ~ " on pg_namespace.oid = relnamespace where relkind = 'v' and nspname = {schema} and relname = {table}",
    'undoes_builds': true,
    'transaction_id': 'select txid_current()',
    'autocommit_key': 'autocommit',
    'comment_sql': "select obj_description(cast({qualified} as regclass), 'pg_class') as stored",
    'table_type_sql': 'select table_type from information_schema.tables'
      ~ ' where lower(table_schema) = lower({schema}) and lower(table_name) = lower({table})',
    'hook_after_commit': true,
    'not_multiple_of': 'mod(round(cast({text} as numeric), 12), {step}) <> 0',
    'own_macros': {
      'not_listed': 'postgres_not_listed', 'column_types_sql': 'postgres_column_types_sql',
      'is_physical_type': 'postgres_is_physical_type', 'query_types': 'postgres_query_types',
      'drop_constraints': 'postgres_drop_constraints',
    },
  }) }}
{% endmacro %}


{#
  An enum column raises an error for a literal that is not one of its labels. So the column is cast to text if any of
  the literals is a label of some enum type.
#}
{% macro postgres_not_listed(column, literals) -%}
  {%- set node = accord.running_node() -%}
  {%- set tested = accord.tested_node(node) if node.resource_type in ('model', 'test') else none -%}
  {%- set declared = tested.columns.get(column) if tested and accord.has_declared_columns(tested) else none -%}
  {%- set known = {'labels': []} -%}
  {%- if accord.can_query_ahead() and not (declared and declared.data_type == 'text') -%}
    {%- set question = 'enum labels for ' ~ node.resource_type ~ ' ' ~ (tested or node).unique_id -%}
    {#- `quote_literal` quotes text as `text_literal` does, so the two can be compared. -#}
    {%- set query = 'select distinct quote_literal(enumlabel) from pg_enum' -%}
    {%- set known = accord.store().warehouse_answers.get(question)
      or accord.remember('warehouse_answers', question, {'labels': run_query(query).rows | map('first') | list}) -%}
  {%- endif -%}
  {%- set could_be_enum = literals | select('in', known.labels) | list -%}
  {{ accord.as_text(column) if could_be_enum else column }} not in ({{ literals | join(', ') }})
{%- endmacro %}


{% macro postgres_column_types_sql(relation, names) %}
  {% set node = accord.running_node() %}
  {% if not accord.reads_ephemeral() %}
    {% set stored = accord.tested_relation(accord.tested_node(node)) if relation is string else relation %}
    select cast(attname as text) as column_name,
      case typtype
        when 'd' then format_type(typbasetype, typtypmod)
        when 'e' then 'enum ' || format_type(atttypid, null)
        when 'c' then 'struct ' || format_type(atttypid, null)
        else format_type(atttypid, atttypmod)
      end as data_type
    from pg_attribute join pg_type on pg_type.oid = atttypid
    where attrelid = cast({{ accord.text_literal(stored.render()) }} as regclass) and attnum > 0 and not attisdropped
    order by attnum
  {% else %}
    {#
      A CTE has no catalog entry, so one row of NULLs is inspected. It shows types, but not their sizes. Naming a
      missing column would be an SQL error, so `accord_missing` supplies a fallback column of each name.
    #}
    {% set no_rows = '(select * from ' ~ relation ~ ' limit 0) accord_rows' %}
    select column_name, case lower(column_name)
      {%- for name in names %}
      when {{ accord.text_literal(name | lower) }} then (
        select (
          select cast(pg_typeof({{ adapter.quote(name) }}) as text)
          from (select 1) accord_one left join {{ no_rows }} on true
        )
        from (select null as {{ adapter.quote(name) }}) accord_missing
      )
      {%- endfor %}
      else 'unknown' end as data_type
    from (select accord_rows.* from (select 1) accord_one left join {{ no_rows }} on true) accord_nulls,
      json_object_keys(row_to_json(accord_nulls)) as column_name
  {% endif %}
{% endmacro %}


{% macro postgres_is_physical_type(actual, physical_type) -%}
  {%- set size = modules.re.search('[(][0-9,]+[)]', physical_type | replace(' ', '')) -%}
  {%- set size = size.group(0) if size and not accord.reads_ephemeral() else '' -%}
  {%- if size and ',' not in size and physical_type.lower().startswith(('numeric', 'decimal')) -%}
    {%- set size = size[:-1] ~ ',0)' -%}
  {%- endif -%}
  (
    regexp_replace({{ actual }}, '^(enum|struct) |[(].*[)]', '', 'g')
      = cast(pg_typeof(cast(null as {{ physical_type }})) as text)
    and strpos({{ actual }}, '{{ size }}') > 0
  )
{%- endmacro %}


{% macro postgres_query_types(sql) %}
  {% do run_query('create temporary view accord_model_query as select * from (\n' ~ sql ~ '\n) accord_model') %}
  {% set view = api.Relation.create(schema='pg_temp', identifier='accord_model_query').include(database=false) %}
  {% set types = run_query(accord.postgres_column_types_sql(view, [])).rows | map('list') | list %}
  {% do run_query('drop view pg_temp.accord_model_query') %}
  {{ return(types) }}
{% endmacro %}


{#
  Drops constraints, and returns the columns that lost `not_null`. An index replaces a dropped key, so that merges stay
  quick.
#}
{% macro postgres_drop_constraints(table, not_null, key) %}
  {% set stored, oid = accord.stored_types(table), 'cast(' ~ accord.text_literal(table.render()) ~ ' as regclass)' %}
  {% set names = run_query("select conname from pg_constraint where contype = 'p' and conrelid = " ~ oid).rows %}
  {# Accord never names a key, so a key without the default name, such as orders_pkey, is the user's. #}
  {% if key and not accord.whole_match('.*_pkey[0-9]*', names[0][0]) %}
    {% set not_null, key = not_null | reject('in', key) | list, [] %}
  {% endif %}
  {% if not (not_null or key) %}
    {{ return([]) }}
  {% endif %}
  {% call statement('accord_drop_constraints', auto_begin=true) %}
    {%- if key %}
    alter table {{ table }} drop constraint {{ adapter.quote(names[0][0]) }};
    create index on {{ table }} (
      {%- for name in key %}{{ adapter.quote(stored[name].name) }}{{ ', ' if not loop.last }}{% endfor -%}
    );
    {%- endif %}
    {%- for name in not_null %}
    alter table {{ table }} alter column {{ adapter.quote(stored[name].name) }} drop not null;
    {%- endfor %}
  {% endcall %}
  {{ return(not_null) }}
{% endmacro %}
