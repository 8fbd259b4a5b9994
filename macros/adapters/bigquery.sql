{% macro bigquery__traits() %}
  {{ return({
    'timestamp_type': 'datetime',
    'exact_number': "bignumeric '{}'",
    'has_no_sizes': true,
    'type_patterns': {'timestamptz': 'timestamp', 'array_of': 'array<{}>'},
  }) }}
{% endmacro %}

{% macro bigquery__text_literal(text) %}
  {{ return(accord.backslash_literal(text)) }}
{% endmacro %}

{% macro bigquery__inline_rows(names, rows) -%}
  select * from unnest([
  {%- for row in rows %}
    {% if loop.first %}struct({% for name in names %}{{ row[loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
    {%- else %}struct({{ row | join(', ') }}){% endif %}{{ ',' if not loop.last }}
  {%- endfor %}
  ])
{%- endmacro %}

{# Gives a table that requires a partition filter one that keeps every row. A rule's own filter still prunes. #}
{% macro bigquery__readable(relation) %}
  {% set sql = relation | string %}
  {% set found = modules.re.match('(?:/[*] accord: collect [*]/ )?(?:[(]select [*] from )?(`([^`]+)`[.]`([^`]+)`[.]`([^`]+)`)', sql) %}
  {% set table = found and accord.can_query_ahead() and adapter.get_bq_table(
    api.Relation.create(database=found.group(2), schema=found.group(3), identifier=found.group(4))) %}
  {% if not table or not table.require_partition_filter %}
    {{ return(relation) }}
  {% endif %}
  {% set field = (table.time_partitioning or table.range_partitioning).field %}
  {% set column = adapter.quote(field) if field else '_partitiontime' %}
  {% set lowest = "'0001-01-01'" if table.time_partitioning else '-9223372036854775808' %}
  {{ return(sql[:found.start(1)] ~ '(select * from ' ~ found.group(1) ~ ' where ' ~ column ~ ' >= ' ~ lowest ~ ' or ' ~ column ~ ' is null)' ~ sql[found.end(1):]) }}
{% endmacro %}

{% macro bigquery__is_nan(expression) -%}
  is_nan(cast({{ expression }} as float64))
{%- endmacro %}

{% macro bigquery__not_multiple_of(expression, step) -%}
  ({{ expression }} is not null and coalesce(
    mod(round(safe_cast(cast({{ expression }} as string) as bignumeric), 12), bignumeric '{{ step }}') <> 0, true))
{%- endmacro %}

{% macro bigquery__matches(expression, pattern) -%}
  regexp_contains({{ expression }}, {{ accord.text_literal(accord.re2_pattern(pattern)) }})
{%- endmacro %}

{# A `timestamp` is an instant, and casts to `datetime` in UTC. #}
{% macro bigquery__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date="typeof({}) = 'DATE'",
    is_zoned="typeof({}) = 'TIMESTAMP'",
    zoned_to_utc='cast({} as datetime)',
    to_wall='cast({} as datetime)',
    to_end_of_day='datetime_add({}, interval 86399999999 microsecond)',
    wall_to_utc="datetime(timestamp({}, 'ZONE'), 'UTC')",
  )) }}
{% endmacro %}

{% macro bigquery__epoch_to_utc(expression, milliseconds_per_unit) -%}
  cast(timestamp_millis(cast({{ expression }} as int64) * {{ milliseconds_per_unit }}) as datetime)
{%- endmacro %}

{% macro bigquery__seconds_between(earlier, later) -%}
  (datetime_diff({{ later }}, {{ earlier }}, microsecond) / 1000000)
{%- endmacro %}

{% macro bigquery__query_types(sql) %}
  {% set types = [] %}
  {% for column in adapter.get_columns_in_select_sql('select * from (\n' ~ sql ~ '\n) accord_query where false limit 0') %}
    {% do types.append([column.name, column.data_type | lower | replace('`', '')]) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}

{# A cast takes no size, and a query's column has none. #}
{% macro bigquery__is_physical_type(actual, physical_type) %}
  {{ return(accord.is_type_of_cast(actual, modules.re.sub('[(][0-9, ]+[)]', '', physical_type))) }}
{% endmacro %}

{% macro bigquery__any_item(array, item, predicate) -%}
  exists (select 1 from unnest({{ array }}) as {{ item }} where {{ predicate }})
{%- endmacro %}

{% macro bigquery__array_size(array) -%}
  array_length({{ array }})
{%- endmacro %}

{% macro bigquery__array_has_repeats(array) -%}
  (select count(accord_item) > count(distinct accord_item) from unnest({{ array }}) as accord_item)
{%- endmacro %}

{% macro bigquery__percentile(expression, fraction) %}
  {{ return(none) }}
{% endmacro %}
