{# A `timestamp` is an instant, and casts to `datetime` in UTC. #}
{% macro bigquery__dialect() %}
  {{ return({
    'timestamp_type': 'datetime',
    'exact_number': "bignumeric '{number}'",
    'has_no_sizes': true,
    'type_patterns': {'timestamptz': 'timestamp', 'array_of': 'array<{}>'},
    'escapes': [('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
    'is_nan': 'is_nan(cast({expression} as float64))',
    'remainder': "mod(round(safe_cast({text} as bignumeric), {scale}), bignumeric '{step}')",
    'matches': 'regexp_contains({expression}, {pattern})',
    'times': {
      'is_date': "typeof({value}) = 'DATE'",
      'is_zoned': "typeof({value}) = 'TIMESTAMP'",
      'zoned_to_utc': 'cast({value} as datetime)',
      'to_wall': 'cast({value} as datetime)',
      'to_end_of_day': 'datetime_add({value}, interval 86399999999 microsecond)',
      'wall_to_utc': "datetime(timestamp({value}, {zone}), 'UTC')",
    },
    'epoch_to_utc': 'cast(timestamp_millis(cast({expression} as int64) * {milliseconds_per_unit}) as datetime)',
    'seconds_between': '(datetime_diff({later}, {earlier}, microsecond) / 1000000)',
    'any_item': 'exists (select 1 from unnest({array}) as {item} where {predicate})',
    'array_size': 'array_length({array})',
    'array_has_repeats': '(select count(accord_item) > count(distinct accord_item)'
      ~ ' from unnest({array}) as accord_item)',
    'percentile': none,
    'type_of': 'typeof(any_value({}))',
    'flattens_structs': true,
    'prunes_by_filter': true,
    'pseudo_columns': '(?i)\\b_partition(?:time|date)\\b',
    'asks_type_names': true,
    'constraints_sql': "select column_name, 'not_null' as kind from {schema}.INFORMATION_SCHEMA.COLUMNS"
      ~ " where lower(table_name) = {name_text} and is_nullable = 'NO' and data_type not like 'ARRAY%'",
    'add_column': 'add column if not exists',
    'stamp_sql': 'alter {kind} {relation} set options (description = {comment})',
    'comment_sql': 'select string(parse_json(option_value)) as stored from {dataset}.INFORMATION_SCHEMA.TABLE_OPTIONS'
      ~ " where table_name = {table} and option_name = 'description'",
    'random_number': 'rand()',
    'inline_rows': 'structs',
    'hook_after_commit': false,
    'clone': 'clone',
    'not_cloned_under': ['table_format', 'catalog_name'],
    'overwrite_needs_clone': false,
    'microbatch_by': 'any',
    'drops_first': true,
    'has_sessions': false,
    'partitions_by_arrival': true,
    'top_level_only': '(?i)\\bwith\\s+recursive\\b',
    'contract_obstacles': [
      {'name': '`with recursive`', 'when': {'sql': '\\bwith\\s+recursive\\b'}},
      {'name': '`collate`', 'when': {'sql': '\\bcollate[\\s(]'}, 'materializations': ['table', 'incremental']},
      {
        'name': '`_dbt_max_partition`', 'when': {'sql': '\\b_dbt_max_partition\\b'},
        'materializations': ['incremental'],
      },
      {
        'name': '`time_ingestion_partitioning`', 'when': {'partition_by.time_ingestion_partitioning': 'true'},
        'materializations': ['table', 'incremental'],
      },
      {
        'name': '`copy_partitions`', 'when': {'partition_by.copy_partitions': 'true'},
        'materializations': ['incremental'],
      },
      {
        'name': '`partitions` and a `sql_header`',
        'when': {'partitions': '.', 'sql_header': '\\b(?:declare|function)\\b'}, 'materializations': ['incremental'],
      },
      {'name': 'a last semicolon', 'when': {'sql': ';\\s*$'}, 'materializations': ['view']},
    ],
    'own_macros': {
      'readable': 'bigquery_readable', 'query_types': 'bigquery_query_types', 'staging': 'bigquery_staging',
      'strategy_sql': 'bigquery_strategy_sql',
    },
  }) }}
{% endmacro %}


{#
  Wraps a table that requires a partition filter in a filter that keeps every row. A rule's own filter still prunes. If
  `relation` is text, it is a subquery: dbt's `where` config in a test, or the unpublished rows in a hook.
#}
{% macro bigquery_readable(relation) %}
  {% set node = accord.running_node() %}
  {% set named = relation %}
  {% if relation is string and node.resource_type == 'test' and accord.can_query_ahead() %}
    {% set named = accord.relation_of(accord.tested_node(node)) %}
  {% endif %}
  {% set is_stored = named is not none and named is not string and named.database and accord.can_query_ahead() %}
  {% set partitioning = accord.bigquery_required_partitioning(named) if is_stored else none %}
  {% if not partitioning %}
    {{ return(relation) }}
  {% endif %}

  {% set field = partitioning.field %}
  {% set column = adapter.quote(field) if field else '_partitiontime' %}
  {% set lowest = "'0001-01-01'" if partitioning.is_by_time else '-9223372036854775808' %}
  {% set filtered -%}
    {%- if field or relation is not string -%}
      (select * from {{ relation }} where {{ column }} >= {{ lowest }} or {{ column }} is null)
    {%- else -%}
      {#- dbt's subquery hides `_partitiontime`, so the table is read directly and `where` is repeated. -#}
      (select * from {{ named }} where ({{ column }} >= {{ lowest }} or {{ column }} is null)
        and ({{ node.config.where }}))
    {%- endif -%}
  {%- endset %}
  {{ return(filtered) }}
{% endmacro %}


{#
  Returns {field, is_by_time} for a table that requires a partition filter, and otherwise none. `field` is none if the
  table is partitioned by ingestion time.
#}
{% macro bigquery_required_partitioning(relation) %}
  {% if dbt_version.startswith('1.') %}
    {% set table = adapter.get_bq_table(relation) %}
    {% if not table or not table.require_partition_filter %}
      {{ return(none) }}
    {% endif %}
    {% set field = (table.time_partitioning or table.range_partitioning).field %}
    {{ return({'field': field, 'is_by_time': table.time_partitioning is not none}) }}
  {% endif %}

  {# dbt v2 has no call for this. The query is billed, so each node asks once. #}
  {% set catalog = relation.include(identifier=false).render() ~ '.INFORMATION_SCHEMA' %}
  {% set query %}
    select column_name, data_type
    from {{ catalog }}.COLUMNS join {{ catalog }}.TABLE_OPTIONS using (table_name)
    where table_name = {{ accord.text_literal(relation.identifier) }} and is_partitioning_column = 'YES'
      and option_name = 'require_partition_filter' and option_value = 'true'
  {% endset %}
  {% set question = accord.running_node().unique_id ~ query %}
  {% set answer = accord.store().warehouse_answers.get(question)
    or accord.remember('warehouse_answers', question, {'rows': run_query(query).rows | map('list') | list}) %}
  {% for name, type in answer.rows %}
    {{ return({'field': none if name == '_PARTITIONTIME' else name, 'is_by_time': type != 'INT64'}) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{#
  The [name, type] of each column of a query. None on dbt v2, whose adapter takes structs apart, so that the fact
  `type_of` is used instead.
#}
{% macro bigquery_query_types(sql) %}
  {% if not dbt_version.startswith('1.') %}
    {{ return(none) }}
  {% endif %}
  {% set types = [] %}
  {% set no_rows = 'select * from (\n' ~ sql ~ '\n) accord_query where false limit 0' %}
  {% for column in adapter.get_columns_in_select_sql(no_rows) %}
    {% do types.append([column.name, column.data_type | lower | replace('`', '')]) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}


{#
  Returns three things for a staged table: the SQL to run before it is created, its options, and any macro that gives
  its columns their policy tags.
#}
{% macro bigquery_staging(query) %}
  {% set options = ['expiration_timestamp = timestamp_add(current_timestamp(), interval 12 hour)'] %}
  {% set key = config.get('kms_key_name') %}
  {% do options.append('kms_key_name = ' ~ accord.text_literal(key)) if key and query %}
  {% set partition_by = adapter.parse_partition_by(config.get('partition_by')) %}
  {# dbt sets policy tags only under `persist_docs`. Without that, its account may lack the right to set them. #}
  {% set has_tags = query and (config.get('persist_docs') or {})['columns']
    and model.columns.values() | selectattr('policy_tags') | list %}
  {# Under `merge`, the model's own header may declare `_dbt_max_partition`, and it must not be declared twice. #}
  {% set needs_variable = partition_by and is_incremental()
    and not modules.re.search('(?i)\\bdeclare\\s+_dbt_max_partition\\b', config.get('sql_header') or '') %}
  {% set before = declare_dbt_max_partition(this, partition_by, query or '') if needs_variable else '' %}
  {{ return([before, 'options (' ~ options | join(', ') ~ ')', alter_column_comment if has_tags else none]) }}
{% endmacro %}


{% macro bigquery_strategy_sql(strategy, given) %}
  {% set partition_by, columns = adapter.parse_partition_by(config.get('partition_by')), given.dest_columns %}
  {% if partition_by and partition_by.time_ingestion_partitioning %}
    {% set columns = adapter.add_time_ingestion_partition_column(partition_by, columns) %}
  {% endif %}
  {{ return(bq_generate_incremental_build_sql(
    strategy, make_temp_relation(given.target_relation), given.target_relation, 'select * from ' ~ given.temp_relation,
    given.unique_key, partition_by, config.get('partitions'), columns, false,
    partition_by and partition_by.copy_partitions, given.incremental_predicates
  )) }}
{% endmacro %}
