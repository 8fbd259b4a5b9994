{# A `timestamp` is an instant, and casts to `datetime` in UTC. #}
{% macro bigquery__dialect() %}
  {{ return({
    'traits': {
      'timestamp_type': 'datetime',
      'exact_number': "bignumeric '{}'",
      'has_no_sizes': true,
      'type_patterns': {'timestamptz': 'timestamp', 'array_of': 'array<{}>'},
    },
    'escapes': [('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
    'is_nan': 'is_nan(cast({expression} as float64))',
    'not_multiple_of': '({expression} is not null and coalesce('
      ~ "mod(round(safe_cast({text} as bignumeric), 12), bignumeric '{step}') <> 0, true))",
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
    'asks_type_names': true,
    'add_column': 'add column if not exists',
  }) }}
{% endmacro %}

{% macro bigquery__inline_rows(names, rows) -%}
  select * from unnest([
    struct({% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
    {%- for row in rows[1:] %},
    struct({{ row | join(', ') }})
    {%- endfor %}
  ])
{%- endmacro %}

{#
  Gives a table that requires a partition filter one that keeps every row. A rule's own filter still prunes.
  A relation in text is a subquery: under a test, from dbt's `where` config, and in a hook, the rows to come.
#}
{% macro bigquery__readable(relation) %}
  {% set node = accord.running_node() %}
  {% set named = relation %}
  {% if relation is string and node.resource_type == 'test' and accord.can_query_ahead() %}
    {% set named = accord.relation_of(accord.tested_node(node)) %}
  {% endif %}
  {% set is_stored = named is not none and named is not string and named.database and accord.can_query_ahead() %}
  {% set table = adapter.get_bq_table(named) if is_stored else none %}
  {% if not table or not table.require_partition_filter %}
    {{ return(relation) }}
  {% endif %}

  {% set field = (table.time_partitioning or table.range_partitioning).field %}
  {% set column = adapter.quote(field) if field else '_partitiontime' %}
  {% set lowest = "'0001-01-01'" if table.time_partitioning else '-9223372036854775808' %}
  {% set filtered -%}
    {%- if field or relation is not string -%}
      (select * from {{ relation }} where {{ column }} >= {{ lowest }} or {{ column }} is null)
    {%- else -%}
      {#- The subquery hides the column of a table that is partitioned by ingestion time. -#}
      (select * from {{ named }} where ({{ column }} >= {{ lowest }} or {{ column }} is null)
        and ({{ node.config.where }}))
    {%- endif -%}
  {%- endset %}
  {{ return(filtered) }}
{% endmacro %}

{% macro bigquery__query_types(sql) %}
  {% set types = [] %}
  {% set no_rows = 'select * from (\n' ~ sql ~ '\n) accord_query where false limit 0' %}
  {% for column in adapter.get_columns_in_select_sql(no_rows) %}
    {% do types.append([column.name, column.data_type | lower | replace('`', '')]) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}
