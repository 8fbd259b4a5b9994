{# `txid_current` crashes on a DuckLake. Elsewhere it is preferred, since `current_transaction_id` needs DuckDB 1.3. #}
{% macro duckdb__dialect() %}
  {% set path = (target.get('path') or '') | lower %}
  {{ return({
    'inline_rows': 'values',
    'json_rows': 'unnest(from_json({}, \'[["varchar"]]\')) accord_new (item)',
    'escapes': [("'", "''")],
    'double_type': 'double',
    'is_nan': 'isnan(cast({expression} as double))',
    'remainder': "try_cast({text} as decimal(38, {scale})) % cast('{step}' as decimal(38, {scale}))",
    'matches': 'regexp_matches({expression}, {pattern})',
    'times': {
      'is_date': "lower(typeof({value})) = 'date'",
      'is_zoned': "lower(typeof({value})) = 'timestamp with time zone'",
      'zoned_to_utc': "cast({value} as timestamptz) at time zone 'UTC'",
      'to_wall': 'cast({value} as timestamp)',
      'to_end_of_day': "{value} + interval '23:59:59.999999'",
      'wall_to_utc': "(({value} at time zone {zone}) at time zone 'UTC')",
    },
    'epoch_to_utc': 'epoch_ms(cast({expression} as bigint) * {milliseconds_per_unit})',
    'seconds_between': '(epoch({later}) - epoch({earlier}))',
    'column_types_sql': 'select column_name, lower(column_type) as data_type from (describe select * from {relation})',
    'is_physical_type': '{actual} = lower(typeof(cast(null as {physical_type})))',
    'array_size': 'len({array})',
    'array_has_repeats': 'list_count({array}) > list_unique({array})',
    'most_columns': 5000,
    'cheap_distinct': true,
    'json_item': 'item[{}]',
    'add_column': 'add column if not exists',
    'constraints_sql': "select unnest(constraint_column_names), lower(replace(constraint_type, ' ', '_'))"
      ~ " from duckdb_constraints() where constraint_type in ('NOT NULL', 'PRIMARY KEY')"
      ~ ' and lower(database_name) = {database_text} and lower(schema_name) = {schema_text}'
      ~ ' and lower(table_name) = {name_text}',
    'stages_temporarily': not path.startswith(('md:', 'motherduck:')),
    'failed_insert': 'undone after begin' if target.get('disable_transactions') else 'undone',
    'undoes_builds': true,
    'transaction_id': 'select ' ~ ('current_transaction_id()' if 'ducklake:' in path else 'txid_current()')
      ~ " from duckdb_databases() where lower(database_name) = {database} and type in ('duckdb', 'ducklake')",
    'autocommit_key': 'disable_transactions',
    'comment_sql': 'select comment as stored from (select database_name, schema_name, table_name, comment'
      ~ ' from duckdb_tables() union all select database_name, schema_name, view_name, comment from duckdb_views())'
      ~ ' where lower(database_name) = lower({database}) and lower(schema_name) = lower({schema})'
      ~ ' and lower(table_name) = lower({table})',
    'table_type_sql': 'select table_type from information_schema.tables'
      ~ ' where lower(table_schema) = lower({schema}) and lower(table_name) = lower({table})'
      ~ ' and lower(table_catalog) = lower({database})',
    'hook_after_commit': false,
  }) }}
{% endmacro %}
