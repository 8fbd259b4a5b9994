{# Databricks inherits these facts. They need Spark 3.4. #}

{#
  Spark fills in ${name} before it parses a query, so `escapes` covers "${".
  A `timestamp` is an instant. It is converted through its epoch, since a cast or timestampdiff would use the session's
  zone.
  `allow_writers`: the writers of a parquet table share one temporary folder, which the first to finish would delete.
#}
{% macro spark__dialect() %}
  {{ return({
    'inline_rows': 'values',
    'json_rows': "(select explode(from_json({}, 'array<array<string>>')) as item) accord_new",
    'timestamp_type': 'timestamp_ntz',
    'table_options': 'using parquet',
    'allow_writers': "alter table {relation} set serdeproperties ('mapreduce.fileoutputcommitter.cleanup.skipped' ="
      ~ " 'true', 'mapreduce.fileoutputcommitter.algorithm.version' = '2')",
    'contract_obstacles': [
      {'name': 'a `sql_header`', 'when': {'sql_header': '\\S'}},
      {'name': '`collate`', 'when': {'sql': '\\bcollate[\\s(]'}},
      {'name': 'a last semicolon', 'when': {'sql': ';\\s*$'}},
    ],
    'takes_header': false,
    'trial_options': 'using {}',
    'appends_by_default': true,
    'microbatch_by': 'partition_by',
    'overwrites_by': 'partition_by',
    'overwrite_sql': ['insert overwrite table {relation} {query}'],
    'drops_first': true,
    'type_patterns': {'timestamptz': 'timestamp', 'json': '(variant|string)', 'array_of': 'array<{}>'},
    'escapes': [('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r'), ('${', '$\\u007b')],
    'double_type': 'double',
    'is_real': "typeof({expression}) = 'float'",
    'is_nan': 'isnan(cast({expression} as double))',
    'remainder': "try_cast({text} as decimal(38, {scale})) % cast('{step}' as decimal(38, {scale}))",
    'matches': '{expression} rlike {pattern}',
    'regex_engine': 'java',
    'times': {
      'is_date': "typeof({value}) = 'date'",
      'is_zoned': "typeof({value}) = 'timestamp'",
      'zoned_to_utc': "cast('1970-01-01' as timestamp_ntz)"
        ~ " + unix_micros(cast({value} as timestamp)) * interval '0.000001' second",
      'to_wall': 'cast({value} as timestamp_ntz)',
      'to_end_of_day': "{value} + interval '86399.999999' second",
      'wall_to_utc': "convert_timezone({zone}, 'UTC', {value})",
    },
    'epoch_to_utc': "(cast('1970-01-01' as timestamp_ntz)"
      ~ " + cast({expression} as bigint) * {milliseconds_per_unit} * interval '0.001' second)",
    'seconds_between': 'cast({later} - {earlier} as decimal(20, 6))',
    'views_sql': 'show views in {schema}',
    'type_of': 'typeof(first({}))',
    'is_physical_type': '{actual} = lower(typeof(cast(null as {physical_type})))',
    'without_collations': "regexp_replace({actual}, ' collate [a-z0-9_.]+', '')",
    'any_item': 'exists({array}, {item} -> {predicate})',
    'array_size': 'array_size({array})',
    'array_has_repeats': 'array_size(array_compact({array})) > array_size(array_distinct(array_compact({array})))',
    'stamp_sql': "alter {kind} {relation} set tblproperties ('accord.contract' = {contract},"
      ~ " 'accord.version' = {version}, 'accord.fingerprint' = {fingerprint})",
    'hook_after_commit': false,
    'can_delete': false,
    'describe_table': 'describe table extended {relation}',
    'own_macros': {'strategy_sql': 'spark_strategy_sql'},
  }) }}
{% endmacro %}


{#
  The SQL of an incremental strategy on Spark. On Databricks it returns none, since dbt finds the strategies there, and
  only switches on dynamic overwrites where they are needed.
#}
{% macro spark_strategy_sql(strategy, given) %}
  {% if adapter.type() == 'spark' %}
    {{ return(dbt_spark_get_incremental_sql(
      'append' if strategy == 'default' else strategy, given.temp_relation, given.target_relation,
      load_relation(this), given.unique_key, given.incremental_predicates
    )) }}
  {% elif strategy == 'insert_overwrite' and config.get('partition_by') and adapter.is_cluster() %}
    {% do set_overwrite_mode('DYNAMIC') %}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
