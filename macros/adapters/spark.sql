{# Databricks takes these too. They need Spark 3.4. #}

{% macro spark__traits() %}
  {{ return({
    'has_values': true,
    'json_rows': "(select explode(from_json({}, 'array<array<string>>')) as item) accord_new",
    'timestamp_type': 'timestamp_ntz',
    'table_options': 'using parquet',
    'appends_by_default': true,
    'type_patterns': {'timestamptz': 'timestamp', 'json': '(variant|string)', 'array_of': 'array<{}>'},
  }) }}
{% endmacro %}

{% macro spark__text_literal(text) %}
  {# Spark fills in ${name} before it parses a query. #}
  {{ return(accord.backslash_literal(text).replace('${', '$\\u007b')) }}
{% endmacro %}

{% macro spark__double_type() %}
  {{ return('double') }}
{% endmacro %}

{% macro spark__compare_number(expression, operator, number) %}
  {{ return(accord.compare_as_real('typeof(' ~ expression ~ ") = 'float'", expression, operator, number)) }}
{% endmacro %}

{% macro spark__is_nan(expression) -%}
  isnan(cast({{ expression }} as double))
{%- endmacro %}

{% macro spark__not_multiple_of(expression, step) %}
  {{ return(accord.not_multiple_by_try_cast(expression, step)) }}
{% endmacro %}

{% macro spark__matches(expression, pattern) -%}
  {{ expression }} rlike {{ accord.text_literal(accord.perl_pattern(pattern, '(?iu)')) }}
{%- endmacro %}

{# A `timestamp` is an instant. It goes through its epoch, since a cast would use the session's zone. #}
{% macro spark__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date="typeof({}) = 'date'",
    is_zoned="typeof({}) = 'timestamp'",
    zoned_to_utc="cast('1970-01-01' as timestamp_ntz) + unix_micros(cast({} as timestamp)) * interval '0.000001' second",
    to_wall='cast({} as timestamp_ntz)',
    to_end_of_day="{} + interval '86399.999999' second",
    wall_to_utc="convert_timezone('ZONE', 'UTC', {})",
  )) }}
{% endmacro %}

{% macro spark__epoch_to_utc(expression, milliseconds_per_unit) -%}
  (cast('1970-01-01' as timestamp_ntz) + cast({{ expression }} as bigint) * {{ milliseconds_per_unit }} * interval '0.001' second)
{%- endmacro %}

{# timestampdiff goes through the session's zone, and is an hour out when its clocks change. #}
{% macro spark__seconds_between(earlier, later) -%}
  cast({{ later }} - {{ earlier }} as decimal(20, 6))
{%- endmacro %}

{% macro spark__query_types(sql) %}
  {% set types = [] %}
  {% for row in run_query('describe query select * from (\n' ~ sql ~ '\n) accord_query').rows %}
    {% do types.append([row[0], row[1] | lower]) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}

{% macro spark__is_physical_type(actual, physical_type) -%}
  {{ actual }} = lower(typeof(cast(null as {{ physical_type }})))
{%- endmacro %}

{% macro spark__any_item(array, item, predicate) -%}
  exists({{ array }}, {{ item }} -> {{ predicate }})
{%- endmacro %}

{% macro spark__array_size(array) -%}
  array_size({{ array }})
{%- endmacro %}

{% macro spark__array_has_repeats(array) %}
  {{ return(accord.repeats_by_array_distinct(array)) }}
{% endmacro %}

{% macro spark__can_delete(relation) %}
  {% set stored = adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
  {{ return(stored.is_delta or stored.is_iceberg or stored.is_hudi) }}
{% endmacro %}
