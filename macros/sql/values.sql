{# SQL for values and comparisons, from the warehouse's facts. #}

{# A string literal that holds exactly `text`. #}
{% macro text_literal(text) %}
  {% if text.isidentifier() and text.isascii() %}
    {{ return("'" ~ text ~ "'") }}
  {% endif %}
  {% set dialect, escaped = accord.dialect(), namespace(text=text) %}
  {% if dialect.escapes is none %}
    {# Without the fact `escapes`, it is not known whether a backslash escapes, so text with a backslash is refused. #}
    {{ return(accord.dialect_sql('escapes') if '\\' in text else "'" ~ dbt.escape_single_quotes(text) ~ "'") }}
  {% endif %}
  {% for character, spelling in dialect.escapes if character in text %}
    {% set escaped.text = escaped.text.replace(character, spelling) %}
  {% endfor %}
  {{ return((dialect.backslash_prefix if '\\' in text else '') ~ "'" ~ escaped.text ~ "'") }}
{% endmacro %}


{# The cast lets rules about text read uuid and enum columns too. #}
{% macro as_text(column) -%}
  cast({{ column }} as {{ accord.dialect().text_type }})
{%- endmacro %}


{# A query for `rows`, each a list of SQL for the columns that `names` lists. There is at least one. #}
{% macro inline_rows(names, rows) -%}
  {%- set form = accord.dialect().inline_rows -%}
  {%- if form == 'values' -%}
    select * from (values
      {%- for row in rows %}
      ({{ row | join(', ') }}){{ ',' if not loop.last }}
      {%- endfor %}
    ) accord_values ({{ names | join(', ') }})
  {%- elif form == 'structs' -%}
    select * from unnest([
      struct({% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
      {%- for row in rows[1:] %},
      struct({{ row | join(', ') }})
      {%- endfor %}
    ])
  {%- else -%}
    {#- Redshift leaves a bare text literal in a subquery without a type. -#}
    select {% for name, value in zip(names, rows[0]) -%}
      {{ accord.as_text(value) if (value | string).startswith("'") else value }} as {{ name }}
      {{- ', ' if not loop.last }}
    {%- endfor %}
    {%- for row in rows[1:] %}
    union all select {{ row | join(', ') }}
    {%- endfor %}
  {%- endif -%}
{%- endmacro %}


{# Compares at the column's own precision: 0.1 in a 4-byte float is not above 0.1. #}
{% macro compare_number(expression, operator, number) -%}
  {%- set size = number | float | abs -%}
  {#- Whole numbers need no care, and a real can't hold the extremes. -#}
  {%- if size != size | round and size > 1e-37 and size < 1e38 and accord.dialect().is_real -%}
    case when {{ accord.dialect_sql('is_real', expression=expression, number=number) }}
      then {{ expression }} {{ operator }} cast({{ number }} as real)
      else {{ expression }} {{ operator }} {{ number }} end
  {%- else -%}
    {{ expression }} {{ operator }} {{ number }}
  {%- endif -%}
{%- endmacro %}


{# An upper bound is negated, so that NaN breaks it whether a warehouse sorts NaN last or nowhere. #}
{% macro beyond_bounds(expression, limits) -%}
  {%- for limit in limits -%}
    {%- set is_upper = limit['operator'] in ('>', '>=') -%}
    {%- set operator = {'>': '<=', '>=': '<'}[limit['operator']] if is_upper else limit['operator'] -%}
    {{ ' or ' if not loop.first }}{{ 'not ' if is_upper }}(
    {%- if limit['value'] is integer -%}
      {{ expression }} {{ operator }} {{ limit['value'] }}
    {%- else -%}
      {{ accord.compare_number(expression, operator, limit.value | string) }}
    {%- endif -%}
    )
  {%- endfor -%}
{%- endmacro %}


{#
  SQL that is true unless the value, as printed and rounded to 12 decimals, is a multiple of `step`.

  A value that is too large to have 12 decimals is a whole number. It is tested against the step's least whole multiple.
  A value of over 38 digits is a float, whose trailing zeros make no difference, so its exponent is cut.
#}
{% macro not_multiple_of(expression, step) -%}
  {%- if accord.dialect().not_multiple_of -%}
    {{ return(accord.dialect_sql('not_multiple_of', text=accord.as_text(expression), step=step)) }}
  {%- endif -%}
  {#- The least whole multiple of 0.25 is 1, and that of 1.5 is 3. The step has at most 12 decimals. -#}
  {%- set _, whole, decimals, exponent = accord.whole_match('[+]?([0-9]*)[.]?([0-9]*)(?:[eE]([-+]?[0-9]+))?', step) -%}
  {%- set places = decimals | length - (exponent or '0') | int -%}
  {%- set digits = whole ~ decimals -%}
  {%- set least = namespace(digits=digits ~ '0' * (0 - places) if places <= 0 else digits | int) -%}
  {%- for factor in ([2, 5] * places if places > 0 else []) -%}
    {%- set least.digits = least.digits // factor if least.digits % factor == 0 else least.digits -%}
  {%- endfor -%}

  {%- set text, whole_step = 'lower(' ~ accord.as_text(expression) ~ ')', least.digits -%}
  {%- set shrunk = 'regexp_replace(' ~ text ~ ", 'e.*', 'e36')" -%}
  ({{ expression }} is not null and coalesce(
    {{ accord.dialect_sql('remainder', text=text, step=step, scale=12) }} <> 0,
    case when {{ text }} like '%e%' or {{ text }} not like '%.%' then coalesce(
      {{ accord.dialect_sql('remainder', text=text, step=whole_step, scale=0) }},
      {{ accord.dialect_sql('remainder', text=shrunk, step=whole_step, scale=0) }}
    ) <> 0 end,
    true
  ))
{%- endmacro %}
