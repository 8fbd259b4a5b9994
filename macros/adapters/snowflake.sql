{#
  `matches` uses regexp_like, although that must match the whole value, because regexp_instr finds nothing in an empty
  value. Neither function takes a collation.

  `failed_insert`: after an error, dbt leaves its transaction open, and the next model on that connection commits it.
#}
{% macro snowflake__dialect() %}
  {{ return({
    'inline_rows': 'values',
    'timestamp_type': 'timestamp_ntz',
    'stages_temporarily': true,
    'temporary_in_schema': true,
    'protections': ['row_access_policy', 'table_tag'],
    'staging_kind': 'transient',
    'clone': 'clone',
    'not_cloned_under': ['table_format', 'catalog_name'],
    'overwrite_needs_clone': false,
    'failed_insert': 'not undone',
    'type_patterns': {
      'timestamptz': 'timestamp_l?tz[0-9()]*', 'json': '(variant|object|array)',
      'array_of': 'array([(]{}( not null)?[)])?', 'struct': '(variant|(object|map).*)',
    },
    'escapes': [('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
    'is_nan': "cast({expression} as float) = 'NaN'",
    'remainder': "try_cast({text} as decimal(38, {scale})) % cast('{step}' as decimal(38, {scale}))",
    'matches': "regexp_like(collate({expression}, ''), {pattern}, 's{flags}')",
    'regex_engine': 'posix',
    'times': {
      'is_date': "typeof(cast({value} as variant)) = 'DATE'",
      'is_zoned': "typeof(cast({value} as variant)) in ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')",
      'zoned_to_utc': "cast(convert_timezone('UTC', cast({value} as timestamp_tz)) as timestamp_ntz)",
      'to_wall': 'cast({value} as timestamp_ntz)',
      'to_end_of_day': 'dateadd(microsecond, 86399999999, {value})',
      'wall_to_utc': "convert_timezone({zone}, 'UTC', {value})",
    },
    'epoch_to_utc': 'to_timestamp_ntz(cast({expression} as bigint) * {milliseconds_per_unit}, 3)',
    'seconds_between': '(datediff(microsecond, {earlier}, {later}) / 1000000)',
    'any_item': none,
    'array_size': 'array_size({array})',
    'array_has_repeats': 'array_size(array_compact({array})) > array_size(array_distinct(array_compact({array})))',
    'asks_type_names': true,
    'time_digits': 9,
    'widens_text': true,
    'constraints_sql': "select column_name, 'not_null' as kind from {database}.information_schema.columns"
      ~ " where lower(table_schema) = {schema_text} and lower(table_name) = {name_text} and is_nullable = 'NO'",
    'add_column': 'add column if not exists',
    'comment_sql': 'select comment as stored from {catalog}.information_schema.tables'
      ~ ' where upper(table_schema) = upper({schema}) and upper(table_name) = upper({table})',
    'folds_to_upper_case': true,
    'table_type_sql': 'select table_type from {catalog}.information_schema.tables'
      ~ ' where lower(table_schema) = lower({schema}) and lower(table_name) = lower({table})',
    'hook_after_commit': false,
    'contract_obstacles': [
      {'name': 'a `table_format`', 'when': {'table_format': 'iceberg'}, 'materializations': ['table', 'incremental']},
      {'name': 'a `catalog_name`', 'when': {'catalog_name': '.'}, 'materializations': ['table', 'incremental']},
      {
        'name': '`insert_overwrite`', 'when': {'incremental_strategy': '^insert_overwrite$'},
        'materializations': ['incremental'],
      },
      {'name': '`collate`', 'when': {'sql': '\\bcollate[\\s(]'}, 'materializations': ['table', 'incremental']},
    ],
    'own_macros': {'query_types': 'snowflake_query_types'},
  }) }}
{% endmacro %}


{# A temporary table needs no privilege. Sizes that Snowflake fills in by default are left out. #}
{% macro snowflake_query_types(sql) %}
  {% set table = accord.scratch_relation('types') %}
  {% set create %}
    create or replace temporary table {{ table }} as
    select * from (
      {{ sql }}
    ) accord_query limit 0
  {% endset %}
  {% do run_query(create) %}
  {% set defaults = '(?<=varchar)[(](16777216|134217728)[)]|(?<=binary)[(](8388608|67108864)[)]'
    ~ "|(?<=tz)[(]9[)]|(?<=time)[(]9[)]| collate '.*'" %}
  {% set types = [] %}
  {% for row in run_query('describe table ' ~ table).rows %}
    {% do types.append([row[0], modules.re.sub(defaults, '', row[1] | lower)]) %}
  {% endfor %}
  {% do run_query('drop table ' ~ table) %}
  {{ return(types) }}
{% endmacro %}
