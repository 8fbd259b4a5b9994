{% macro snowflake__traits() %}
  {{ return({
    'has_values': true,
    'timestamp_type': 'timestamp_ntz',
    'staging': 'create temporary table {} as',
    'type_patterns': {
      'timestamptz': 'timestamp_l?tz[0-9()]*', 'json': '(variant|object|array)',
      'array_of': 'array([(]{}( not null)?[)])?', 'struct': '(variant|(object|map).*)',
    },
  }) }}
{% endmacro %}

{% macro snowflake__text_literal(text) %}
  {{ return(accord.backslash_literal(text)) }}
{% endmacro %}

{% macro snowflake__is_nan(expression) -%}
  cast({{ expression }} as float) = 'NaN'
{%- endmacro %}

{% macro snowflake__not_multiple_of(expression, step) %}
  {{ return(accord.not_multiple_by_try_cast(expression, step)) }}
{% endmacro %}

{# regexp_like must match the whole value, and regexp_instr finds nothing in an empty one. #}
{% macro snowflake__matches(expression, pattern) %}
  {% set flags, body = accord.split_flags(pattern) %}
  {% set spelled = accord.respelled(body, {
    '.': '.' if 's' in flags else '[^\\n]', '(?:': '(', '\\A': '^', '\\z': '$', '\\Z': '$', '\\b': '\\b', '\\B': '\\B',
  }, none) %}
  {{ return('regexp_like(' ~ expression ~ ', ' ~ accord.text_literal('.*(' ~ spelled ~ ').*') ~ ", 's" ~ flags.replace('s', '') ~ "')") }}
{% endmacro %}

{% macro snowflake__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date="typeof(cast({} as variant)) = 'DATE'",
    is_zoned="typeof(cast({} as variant)) in ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')",
    zoned_to_utc="cast(convert_timezone('UTC', cast({} as timestamp_tz)) as timestamp_ntz)",
    to_wall='cast({} as timestamp_ntz)',
    to_end_of_day='dateadd(microsecond, 86399999999, {})',
    wall_to_utc="convert_timezone('ZONE', 'UTC', {})",
  )) }}
{% endmacro %}

{% macro snowflake__epoch_to_utc(expression, milliseconds_per_unit) -%}
  to_timestamp_ntz(cast({{ expression }} as bigint) * {{ milliseconds_per_unit }}, 3)
{%- endmacro %}

{% macro snowflake__seconds_between(earlier, later) -%}
  (datediff(microsecond, {{ earlier }}, {{ later }}) / 1000000)
{%- endmacro %}

{# A temporary table needs no privilege. Sizes that Snowflake fills in by default are left out. #}
{% macro snowflake__query_types(sql) %}
  {% set table = accord.scratch_relation('types') %}
  {% if model.resource_type != 'model' %}
    {% do accord.ensure_schema(table) %}
  {% endif %}
  {% do run_query('create or replace temporary table ' ~ table ~ ' as select * from (\n' ~ sql ~ '\n) accord_query limit 0') %}
  {% set types = [] %}
  {% for row in run_query('describe table ' ~ table).rows %}
    {% do types.append([row[0], modules.re.sub("(?<=varchar)[(](16777216|134217728)[)]|(?<=binary)[(](8388608|67108864)[)]|(?<=tz)[(]9[)]|(?<=time)[(]9[)]| collate '.*'", '', row[1] | lower)]) %}
  {% endfor %}
  {% do run_query('drop table ' ~ table) %}
  {{ return(types) }}
{% endmacro %}

{% macro snowflake__is_physical_type(actual, physical_type) %}
  {{ return(accord.is_type_of_cast(actual, physical_type)) }}
{% endmacro %}

{% macro snowflake__any_item(array, item, predicate) %}
  {{ return(accord.needs_adapter_macro('any_item')) }}
{% endmacro %}

{% macro snowflake__array_size(array) -%}
  array_size({{ array }})
{%- endmacro %}

{% macro snowflake__array_has_repeats(array) %}
  {{ return(accord.repeats_by_array_distinct(array)) }}
{% endmacro %}
