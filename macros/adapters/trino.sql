{% macro trino__traits() %}
  {{ return({
    'has_values': true,
    'json_rows': 'unnest(cast(json_parse({}) as array(array(varchar)))) accord_new (item)',
    'timestamp_type': 'timestamp(6)',
    'appends_by_default': true,
    'type_patterns': {'array_of': 'array[(]{}[)]', 'struct': '((row|map)[(].*|json)'},
  }) }}
{% endmacro %}

{# The adapter splits statements as if a backslash escaped a quote, so none may stand before one. #}
{% macro trino__text_literal(text) %}
  {% set is_risky = "\\'" in text or text.endswith('\\') %}
  {{ return(("U&'" ~ text.replace('\\', '\\005C').replace("'", "''") if is_risky else "'" ~ text.replace("'", "''")) ~ "'") }}
{% endmacro %}

{% macro trino__is_nan(expression) -%}
  is_nan(cast({{ expression }} as double))
{%- endmacro %}

{% macro trino__not_multiple_of(expression, step) %}
  {{ return(accord.not_multiple_by_try_cast(expression, step)) }}
{% endmacro %}

{% macro trino__matches(expression, pattern) -%}
  regexp_like({{ expression }}, {{ accord.text_literal(accord.perl_pattern(pattern, '(?i)', none)) }})
{%- endmacro %}

{# Trino reads no text literal as a date, a time or a UUID, so the column becomes text. #}
{% macro trino__not_listed(column, literals) %}
  {% set text = accord.as_text(column) %}
  {% set listed = literals | join(', ') %}
  {% set type = 'timestamp(6)' if modules.re.fullmatch("('\\d{4}-\\d\\d-\\d\\d[ \\d:.+-]*'(, )?)+", listed)
    else 'time(6)' if modules.re.fullmatch("('\\d\\d:\\d\\d:[\\d.]+'(, )?)+", listed) else none %}
  {% if not type %}
    {{ return(text ~ ' not in (' ~ listed ~ ')') }}
  {% endif %}
  {{ return('case when typeof(' ~ column ~ ") like 'time%' then try_cast(" ~ text ~ ' as ' ~ type ~ ') not in (try_cast('
    ~ literals | join(' as ' ~ type ~ '), try_cast(') ~ ' as ' ~ type ~ ')) else ' ~ text ~ ' not in (' ~ listed ~ ') end') }}
{% endmacro %}

{% macro trino__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.utc_from_pieces(
    expression, timezone, end_of_day,
    is_date="typeof({}) = 'date'",
    is_zoned="typeof({}) like '% with time zone'",
    zoned_to_utc="cast(at_timezone(cast({} as timestamp(6) with time zone), 'UTC') as timestamp(6))",
    to_wall='cast({} as timestamp(6))',
    to_end_of_day="date_add('day', 1, {}) - interval '0.001' second",
    wall_to_utc="cast(at_timezone(with_timezone({}, 'ZONE'), 'UTC') as timestamp(6))",
  )) }}
{% endmacro %}

{% macro trino__epoch_to_utc(expression, milliseconds_per_unit) -%}
  (timestamp '1970-01-01 00:00:00.000000' + interval '0.001' second * (cast({{ expression }} as bigint) * {{ milliseconds_per_unit }}))
{%- endmacro %}

{% macro trino__seconds_between(earlier, later) -%}
  (to_unixtime(with_timezone({{ later }}, 'UTC')) - to_unixtime(with_timezone({{ earlier }}, 'UTC')))
{%- endmacro %}

{# The driver drops sizes, so one row of NULLs is inspected. #}
{% macro trino__query_types(sql) %}
  {% set no_rows = 'select * from (\n' ~ sql ~ '\n) accord_query limit 0' %}
  {% set names = run_query(no_rows).column_names %}
  {% set query %}
    select {% for name in names %}typeof(accord_rows.{{ adapter.quote(name.replace('"', '""')) }}) as type_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from (select 1 as one) accord_one left join ({{ no_rows }}) accord_rows on true
  {% endset %}
  {{ return(zip(names, run_query(query).rows[0] | map('lower')) | list) }}
{% endmacro %}

{% macro trino__is_physical_type(actual, physical_type) -%}
  {%- set unsized = modules.re.sub('(?i)\\bvarchar\\b(?! *[(])', '', physical_type) != physical_type -%}
  {{ "regexp_replace(" ~ actual ~ ", 'varchar[(][0-9]+[)]', 'varchar')" if unsized else actual }} = lower(typeof(cast(null as {{ physical_type }})))
{%- endmacro %}

{% macro trino__any_item(array, item, predicate) -%}
  any_match({{ array }}, {{ item }} -> {{ predicate }})
{%- endmacro %}

{% macro trino__array_has_repeats(array) -%}
  {%- set items = 'filter(' ~ array ~ ', accord_item -> accord_item is not null)' -%}
  cardinality({{ items }}) > cardinality(array_distinct({{ items }}))
{%- endmacro %}

{% macro trino__percentile(expression, fraction) %}
  {{ return(none) }}
{% endmacro %}

{% macro trino__can_delete(relation) %}
  {% set query = 'select connector_name from system.metadata.catalogs where catalog_name = ' ~ accord.text_literal(relation.database | lower) %}
  {{ return(run_query(query).rows[0][0] not in ('hive', 'memory')) }}
{% endmacro %}
