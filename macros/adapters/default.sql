{# Each dispatched macro, from the facts in the warehouse's `dialect`. #}

{% macro default__traits() %}
  {{ return(accord.dialect('traits')) }}
{% endmacro %}

{#
  Standard SQL where it is safe, and none where a guess could pass bad data. A fact that is named after a
  dispatched macro is that macro's SQL, with its arguments in braces. The others are:

    traits            the plain facts that `trait` describes
    escapes           what to write for each character that a string literal can't hold, in order
    backslash_prefix  what goes before a literal that holds a backslash
    is_real           true if {expression} is a 4-byte float, where that is widened before it is compared
    remainder         what {step} leaves of {text} at {scale} decimals; NULL unless that fits in 38 digits
    regex_engine      one of those in `spelled_pattern`. `matches` may also use the pattern's {flags}.
    times             the pieces of `to_utc`. SQL can't see a column's type before it runs, so each must be
                      valid for a {value} that is a date or either kind of timestamp.
    type_of           an aggregate for the name of {}'s type, for `query_types`
    flattens_structs  whether dbt v2 lists a struct's fields as columns with dots in their names
    prunes_by_filter  whether a rule's filter saves more in a where clause than a shared pass would
    pseudo_columns    a pattern for the columns that a filter may name, and that a subquery hides
    asks_type_names   whether `is_physical_type` must ask what a type is called, as no function tells
    cheap_distinct    whether count(distinct) in a pass over a table costs no more than a pass of its own
    json_item         SQL for field number {} of `item`, with the trait `json_rows`
    add_column        what follows `alter table NAME`
    time_digits       how many decimals of a second a time keeps, if its type names no size
    widens_text       whether dbt widens an incremental model's text columns even under a model contract
    constraints_sql   a query for a table's constrained columns, each with `not_null` or `primary_key`
    index_sql         a query with a row if an index of {relation} starts with the {count} columns {names}
    stamp_sql         writes a {comment} on a {relation} of a {kind}, or properties where there is no `comment_sql`
    comment_sql       a query for a relation's comment, as `stored`, with the arguments in `stamp_relation`
    undoes_builds     whether an error in a post-hook can undo a build on dbt 1. If so, it needs these two:
    transaction_id    a query for the open transaction's id, with no row if {database} takes no part in it
    autocommit_key    the key by which a profile switches transactions off
#}
{% macro default__dialect() %}
  {{ return({
    'traits': {},
    'escapes': none,
    'backslash_prefix': '',
    'double_type': none,
    'is_real': none,
    'is_nan': none,
    'remainder': none,
    'matches': none,
    'regex_engine': 're2',
    'times': none,
    'epoch_to_utc': none,
    'seconds_between': none,
    'column_types_sql': none,
    'is_physical_type': none,
    'asks_type_names': false,
    'type_of': none,
    'flattens_structs': false,
    'prunes_by_filter': false,
    'pseudo_columns': none,
    'any_item': 'exists (select 1 from unnest({array}) as {item}s ({item}) where {predicate})',
    'array_size': 'cardinality({array})',
    'array_has_repeats': '(select count(item) > count(distinct item) from unnest({array}) as accord_items (item))',
    'percentile': 'percentile_disc({fraction}) within group (order by {expression})',
    'count_repeats': '(select count(*) from ({repeats}) accord_repeats)',
    'lock_history_creation': none,
    'most_columns': 1000,
    'cheap_distinct': false,
    'json_item': 'element_at(item, {})',
    'add_column': 'add column',
    'time_digits': 6,
    'widens_text': false,
    'constraints_sql': none,
    'index_sql': none,
    'stamp_sql': 'comment on {kind} {relation} is {comment}',
    'comment_sql': none,
    'undoes_builds': false,
    'transaction_id': none,
    'autocommit_key': none,
  }) }}
{% endmacro %}

{# A dialect's SQL for a dispatched macro, with its arguments filled in. Without any, the macro asks to be written. #}
{% macro dialect_sql(name) %}
  {% set sql = accord.dialect(name) %}
  {{ return(sql.format(**kwargs) if sql else accord.needs_adapter_macro(name)) }}
{% endmacro %}

{% macro needs_adapter_macro(name) %}
  {% if execute %}
    {% do exceptions.raise_compiler_error('accord: this rule is not supported on ' ~ adapter.type()
      ~ '. Define the macro `' ~ adapter.type() ~ '__' ~ name ~ '` in your project,'
      ~ ' and put the project first in `dispatch` for the namespace accord.') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{% macro default__inline_rows(names, rows) -%}
  {%- if accord.trait('has_values') -%}
    select * from (values
      {%- for row in rows %}
      ({{ row | join(', ') }}){{ ',' if not loop.last }}
      {%- endfor %}
    ) accord_values ({{ names | join(', ') }})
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

{% macro default__readable(relation) %}
  {{ return(relation) }}
{% endmacro %}

{% macro default__not_listed(column, literals) -%}
  {{ column }} not in ({{ literals | join(', ') }})
{%- endmacro %}

{% macro default__text_literal(text) %}
  {% set escapes = accord.dialect('escapes') %}
  {% if escapes is none and '\\' in text %}
    {{ return(accord.needs_adapter_macro('text_literal')) }}
  {% elif escapes is none %}
    {{ return("'" ~ dbt.escape_single_quotes(text) ~ "'") }}
  {% endif %}
  {% set escaped = namespace(text=text) %}
  {% for character, spelling in escapes if character in text %}
    {% set escaped.text = escaped.text.replace(character, spelling) %}
  {% endfor %}
  {{ return((accord.dialect('backslash_prefix') if '\\' in text else '') ~ "'" ~ escaped.text ~ "'") }}
{% endmacro %}

{% macro default__double_type() %}
  {{ return(accord.dialect('double_type') or dbt.type_float()) }}
{% endmacro %}

{% macro default__compare_number(expression, operator, number) -%}
  {%- set size = number | float | abs -%}
  {#- Whole numbers need no care, and a real can't hold the extremes. -#}
  {%- if size != size | round and size > 1e-37 and size < 1e38 and accord.dialect('is_real') -%}
    case when {{ accord.dialect_sql('is_real', expression=expression, number=number) }}
      then {{ expression }} {{ operator }} cast({{ number }} as real)
      else {{ expression }} {{ operator }} {{ number }} end
  {%- else -%}
    {{ expression }} {{ operator }} {{ number }}
  {%- endif -%}
{%- endmacro %}

{% macro default__is_nan(expression) %}
  {% set sql = accord.dialect('is_nan') or 'lower(cast({expression} as ' ~ dbt.type_string() ~ ")) = 'nan'" %}
  {{ return(sql.format(expression=expression)) }}
{% endmacro %}

{#
  What is too large for 12 decimals is whole, and so a multiple of the step if it is one of the least whole
  multiple. What is too large for 38 digits is a float, and the zeros beyond those make no difference.
#}
{% macro default__not_multiple_of(expression, step) -%}
  {%- set sql = accord.dialect('remainder') or accord.needs_adapter_macro('not_multiple_of') -%}
  {%- set text, whole_step = 'lower(' ~ accord.as_text(expression) ~ ')', accord.least_whole_multiple(step) -%}
  {%- set shrunk = 'regexp_replace(' ~ text ~ ", 'e.*', 'e36')" -%}
  ({{ expression }} is not null and coalesce(
    {{ sql.format(text=text, step=step, scale=12) }} <> 0,
    case when {{ text }} like '%e%' or {{ text }} not like '%.%' then coalesce(
      {{ sql.format(text=text, step=whole_step, scale=0) }},
      {{ sql.format(text=shrunk, step=whole_step, scale=0) }}
    ) <> 0 end,
    true
  ))
{%- endmacro %}

{% macro default__matches(expression, pattern) %}
  {% if not accord.dialect('matches') %}
    {{ return(accord.needs_adapter_macro('matches')) }}
  {% endif %}
  {% set spelled, flags = accord.spelled_pattern(pattern, accord.dialect('regex_engine')) %}
  {{ return(accord.dialect_sql('matches', expression=expression, pattern=accord.text_literal(spelled), flags=flags)) }}
{% endmacro %}

{% macro default__to_utc(expression, timezone, end_of_day) %}
  {% set times = accord.dialect('times') %}
  {% if not times %}
    {{ return(accord.needs_adapter_macro('to_utc')) }}
  {% endif %}
  {% set wall = times.to_wall.format(value=expression) %}
  {% if end_of_day %}
    {% set wall -%}
      (case when {{ times.is_date.format(value=expression) }} then {{ times.to_end_of_day.format(value=wall) }}
        else {{ wall }} end)
    {%- endset %}
  {% endif %}
  {% if timezone != 'UTC' %}
    {% set wall = times.wall_to_utc.format(value=wall, zone=accord.text_literal(timezone)) %}
  {% endif %}
  {% set instant -%}
    (case when {{ times.is_zoned.format(value=expression) }} then {{ times.zoned_to_utc.format(value=expression) }}
      else {{ wall }} end)
  {%- endset %}
  {{ return(instant) }}
{% endmacro %}

{% macro default__epoch_to_utc(expression, milliseconds_per_unit) %}
  {{ return(accord.dialect_sql('epoch_to_utc', expression=expression, milliseconds_per_unit=milliseconds_per_unit)) }}
{% endmacro %}

{% macro default__seconds_between(earlier, later) %}
  {% set sql = accord.dialect('seconds_between') %}
  {{ return(sql.format(earlier=earlier, later=later) if sql else dbt.datediff(earlier, later, 'second')) }}
{% endmacro %}

{% macro default__column_types_sql(relation, names) %}
  {% if accord.dialect('column_types_sql') %}
    {{ return(accord.dialect_sql('column_types_sql', relation=relation | string)) }}
  {% elif accord.reads_ephemeral() %}
    {% do accord.refuse('schema', adapter.type() ~ " can't tell an ephemeral model's types. Make it a view.") %}
  {% endif %}
  {% set types = accord.query_types('select * from ' ~ accord.readable(relation)) if accord.can_query_ahead() else [] %}
  {% set rows = [[0, "''", "''"]] %}
  {% for name, type in (accord.needs_adapter_macro('query_types') if types is none else types) %}
    {% do rows.append([loop.index, accord.text_literal(name), accord.text_literal(type)]) %}
  {% endfor %}
  select column_name, data_type
  from ({{ accord.inline_rows(['place', 'column_name', 'data_type'], rows) }}) accord_types
  where place > 0
  order by place
{% endmacro %}

{% macro default__is_physical_type(actual, physical_type) -%}
  {%- if accord.dialect('is_physical_type') -%}
    {{ accord.dialect_sql('is_physical_type', actual=actual, physical_type=physical_type) }}
  {%- elif not accord.dialect('asks_type_names') or not accord.can_query_ahead() -%}
    replace({{ actual }}, ' ', '') = {{ accord.text_literal(physical_type | lower | replace(' ', '')) }}
  {%- else -%}
    {%- set type = modules.re.sub('[(][0-9, ]+[)]', '', physical_type) if accord.trait('has_no_sizes')
      else physical_type -%}
    {%- set question = 'the name of ' ~ type -%}
    {%- set name = accord.recall('warehouse_answers', question) or accord.remember(
      'warehouse_answers', question, accord.query_types('select cast(null as ' ~ type ~ ') as accord_value')[0][1]
    ) -%}
    {#- Text without a size allows any length. -#}
    {%- if '(' not in type and 'char' in name -%}
      {{ actual }} like {{ accord.text_literal(name.partition('(')[0] ~ '%') }}
    {%- else -%}
      {{ actual }} = {{ accord.text_literal(name) }}
    {%- endif -%}
  {%- endif -%}
{%- endmacro %}

{# Drivers drop sizes, and `describe` cuts a wide struct short, so a query of no rows is asked. #}
{% macro default__query_types(sql) %}
  {% if not accord.dialect('type_of') %}
    {{ return(none) }}
  {% endif %}
  {% set no_rows = '(select * from (\n' ~ sql ~ '\n) accord_query limit 0) accord_rows' %}
  {% set names, quote = accord.column_names(no_rows), adapter.quote('a')[0] %}
  {% set query %}
    select
      {%- for name in names %}
        {%- set column = 'accord_rows.' ~ adapter.quote(name.replace(quote, quote ~ quote)) %}
      {{ ', ' if not loop.first }}{{ accord.dialect('type_of').format(column) }} as type_{{ loop.index }}
      {%- endfor %}
    from {{ no_rows }}
  {% endset %}
  {{ return(zip(names, run_query(query).rows[0] | map('lower') | list) | list) }}
{% endmacro %}

{% macro default__unchecked_query_types(sql) %}
  {{ return(accord.query_types(sql) or []) }}
{% endmacro %}

{% macro default__lock_history_creation() %}
  {% if accord.dialect('lock_history_creation') %}
    {% call statement('accord_lock_history', auto_begin=true) %}
      {{ accord.dialect('lock_history_creation') }}
    {% endcall %}
  {% endif %}
{% endmacro %}

{% macro default__any_item(array, item, predicate) %}
  {{ return(accord.dialect_sql('any_item', array=array, item=item, predicate=predicate)) }}
{% endmacro %}

{% macro default__array_size(array) %}
  {{ return(accord.dialect_sql('array_size', array=array)) }}
{% endmacro %}

{% macro default__array_has_repeats(array) %}
  {{ return(accord.dialect_sql('array_has_repeats', array=array)) }}
{% endmacro %}

{% macro default__most_columns() %}
  {{ return(accord.dialect('most_columns')) }}
{% endmacro %}

{% macro default__percentile(expression, fraction) %}
  {% set sql = accord.dialect('percentile') %}
  {{ return(sql.format(expression=expression, fraction=fraction) if sql else none) }}
{% endmacro %}

{% macro default__require_transactional_ddl() %}
  {% if not accord.can_undo_builds() %}
    {% do exceptions.raise_compiler_error('accord: on ' ~ adapter.type() ~ " a post-hook can't undo a build, so this"
      ~ ' `block` would come too late. Add ' ~ adapter.type() ~ ' to `adapter` in accord.yml, and run'
      ~ ' `accord generate`.') %}
  {% endif %}
{% endmacro %}

{% macro default__count_repeats(columns, rows, repeats) %}
  {{ return(accord.dialect_sql('count_repeats', columns=columns | join(', '), rows=rows, repeats=repeats)) }}
{% endmacro %}

{% macro default__can_delete(relation) %}
  {{ return(true) }}
{% endmacro %}
