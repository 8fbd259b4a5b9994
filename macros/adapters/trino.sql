{# The adapter splits statements as if a backslash escaped a quote, so a backslash is written as a Unicode escape. #}
{% macro trino__dialect() %}
  {{ return({
    'inline_rows': 'values',
    'json_rows': 'unnest(cast(json_parse({}) as array(array(varchar)))) accord_new (item)',
    'timestamp_type': 'timestamp(6)',
    'appends_by_default': true,
    'contract_obstacles': [
      {'name': 'that `on_table_exists`', 'when': {'on_table_exists': '^(?:skip|replace)$'},
        'materializations': ['table', 'incremental']},
      {'name': '`partitioned_by`', 'when': {'properties.partitioned_by': '.'},
        'materializations': ['table', 'incremental']},
      {'name': 'a last semicolon', 'when': {'sql': ';\\s*$'}},
    ],
    'overwrite_setting_sql': "show session like '{catalog}.insert_existing_partitions_behavior'",
    'skips_tables': true,
    'overwrite_sql': ['drop table {relation}', 'create table {relation} as {query}'],
    'drops_first': true,
    'type_patterns': {'array_of': 'array[(]{}[)]', 'struct': '((row|map)[(].*|json)'},
    'escapes': [('\\', '\\005C'), ("'", "''")],
    'backslash_prefix': 'U&',
    'is_nan': 'is_nan(cast({expression} as double))',
    'remainder': "try_cast({text} as decimal(38, {scale})) % cast('{step}' as decimal(38, {scale}))",
    'matches': 'regexp_like({expression}, {pattern})',
    'regex_engine': 'pcre',
    'times': {
      'is_date': "typeof({value}) = 'date'",
      'is_zoned': "typeof({value}) like '% with time zone'",
      'zoned_to_utc': "cast(at_timezone(cast({value} as timestamp(6) with time zone), 'UTC') as timestamp(6))",
      'to_wall': 'cast({value} as timestamp(6))',
      'to_end_of_day': "date_add('day', 1, {value}) - interval '0.001' second",
      'wall_to_utc': "cast(at_timezone(with_timezone({value}, {zone}), 'UTC') as timestamp(6))",
    },
    'epoch_to_utc': "(timestamp '1970-01-01 00:00:00.000000'"
      ~ " + interval '0.001' second * (cast({expression} as bigint) * {milliseconds_per_unit}))",
    'seconds_between': "(to_unixtime(with_timezone({later}, 'UTC')) - to_unixtime(with_timezone({earlier}, 'UTC')))",
    'any_item': 'any_match({array}, {item} -> {predicate})',
    'array_has_repeats': 'cardinality(filter({array}, accord_item -> accord_item is not null))'
      ~ ' > cardinality(array_distinct(filter({array}, accord_item -> accord_item is not null)))',
    'percentile': none,
    'type_of': 'typeof(arbitrary({}))',
    'widens_text': true,
    'time_unit_sql': "show session like '{catalog}.timestamp_precision'",
    'add_column': 'add column if not exists',
    'comment_sql': 'select comment as stored from system.metadata.table_comments'
      ~ ' where catalog_name = lower({database}) and schema_name = lower({schema}) and table_name = lower({table})',
    'is_physical_type': '{actual} = lower(typeof(cast(null as {physical_type})))',
    'without_lengths': "regexp_replace({actual}, 'varchar[(][0-9]+[)]', 'varchar')",
    'can_delete': 'select connector_name from system.metadata.catalogs'
      ~ " where catalog_name = lower({database}) and connector_name not in ('hive', 'memory')",
    'table_type_sql': 'select table_type from {catalog}.information_schema.tables'
      ~ ' where lower(table_schema) = lower({schema}) and lower(table_name) = lower({table})',
    'hook_after_commit': false,
    'own_macros': {'not_listed': 'trino_not_listed'},
  }) }}
{% endmacro %}


{#
  Trino does not compare a text literal with a date, a time or a UUID, so the column is cast to text. Times are then
  cast back, since one time has several spellings.
#}
{% macro trino_not_listed(column, literals) -%}
  {%- set text = accord.as_text(column) -%}
  case
    {%- for type in ('timestamp', 'time') %}
    when typeof({{ column }}) like '{{ type }}%' then coalesce(
      try_cast({{ text }} as {{ type }}(6)) not in (
        {%- for literal in literals %}try_cast({{ literal }} as {{ type }}(6)){{ ', ' if not loop.last }}{% endfor -%}
      ),
      nullif({{ column }} is not null, false)
    )
    {%- endfor %}
    else {{ text }} not in ({{ literals | join(', ') }})
  end
{%- endmacro %}
