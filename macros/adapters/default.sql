{# Standard SQL where it is safe. Elsewhere a guess could pass bad data, so the macro asks to be written. #}

{% macro needs_adapter_macro(name) %}
  {% if execute %}
    {% do exceptions.raise_compiler_error('accord: this rule is not supported on ' ~ adapter.type() ~ '. Define the macro `'
      ~ adapter.type() ~ '__' ~ name ~ "` in your project, and put the project first in `dispatch` for the namespace accord.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{% macro default__traits() %}
  {{ return({}) }}
{% endmacro %}

{% macro default__inline_rows(names, rows) -%}
  {%- if accord.trait('has_values') -%}
    select * from (values
    {%- for row in rows %}
  ({{ row | join(', ') }}){{ ',' if not loop.last }}
    {%- endfor %}
) accord_values ({{ names | join(', ') }})
  {%- else -%}
    select {% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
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
  {% if '\\' in text %}
    {{ return(accord.needs_adapter_macro('text_literal')) }}
  {% endif %}
  {{ return("'" ~ dbt.escape_single_quotes(text) ~ "'") }}
{% endmacro %}

{% macro default__double_type() %}
  {{ return(dbt.type_float()) }}
{% endmacro %}

{% macro default__compare_number(expression, operator, number) %}
  {{ return(expression ~ ' ' ~ operator ~ ' ' ~ number) }}
{% endmacro %}

{% macro default__is_nan(expression) %}
  {{ return('lower(cast(' ~ expression ~ ' as ' ~ dbt.type_string() ~ ")) = 'nan'") }}
{% endmacro %}

{% macro default__not_multiple_of(expression, step) %}
  {{ return(accord.needs_adapter_macro('not_multiple_of')) }}
{% endmacro %}

{% macro default__matches(expression, pattern) %}
  {{ return(accord.needs_adapter_macro('matches')) }}
{% endmacro %}

{% macro default__to_utc(expression, timezone, end_of_day) %}
  {{ return(accord.needs_adapter_macro('to_utc')) }}
{% endmacro %}

{% macro default__epoch_to_utc(expression, milliseconds_per_unit) %}
  {{ return(accord.needs_adapter_macro('epoch_to_utc')) }}
{% endmacro %}

{% macro default__seconds_between(earlier, later) %}
  {{ return(dbt.datediff(earlier, later, 'second')) }}
{% endmacro %}

{% macro default__column_types_sql(relation, names) %}
  {% if accord.reads_ephemeral() %}
    {% do accord.refuse('schema', adapter.type() ~ " can't tell an ephemeral model's types. Make it a view.") %}
  {% endif %}
  {% set types = accord.query_types('select * from ' ~ accord.readable(relation)) if accord.can_query_ahead() else [] %}
  {% set rows = [[0, "''", "''"]] %}
  {% for name, type in (accord.needs_adapter_macro('query_types') if types is none else types) %}
    {% do rows.append([loop.index, accord.text_literal(name), accord.text_literal(type)]) %}
  {% endfor %}
  select column_name, data_type from ({{ accord.inline_rows(['place', 'column_name', 'data_type'], rows) }}) accord_types
  where place > 0 order by place
{% endmacro %}

{% macro default__is_physical_type(actual, physical_type) %}
  {{ return('replace(' ~ actual ~ ", ' ', '') = " ~ accord.text_literal(physical_type | lower | replace(' ', ''))) }}
{% endmacro %}

{% macro default__query_types(sql) %}
  {{ return(none) }}
{% endmacro %}

{% macro default__unchecked_query_types(sql) %}
  {{ return(accord.query_types(sql) or []) }}
{% endmacro %}

{% macro default__lock_history_creation() %}
{% endmacro %}

{% macro default__any_item(array, item, predicate) -%}
  exists (select 1 from unnest({{ array }}) as {{ item }}s ({{ item }}) where {{ predicate }})
{%- endmacro %}

{% macro default__array_size(array) -%}
  cardinality({{ array }})
{%- endmacro %}

{% macro default__array_has_repeats(array) -%}
  (select count(item) > count(distinct item) from unnest({{ array }}) as accord_items (item))
{%- endmacro %}

{% macro default__most_columns() %}
  {{ return(1000) }}
{% endmacro %}

{% macro default__percentile(expression, fraction) -%}
  percentile_disc({{ fraction }}) within group (order by {{ expression }})
{%- endmacro %}

{% macro default__require_transactional_ddl() %}
  {% do exceptions.raise_compiler_error('accord: on ' ~ adapter.type() ~ " a post-hook can't undo a build, so this `block` would come too late. Add "
    ~ adapter.type() ~ ' to `adapter` in accord.yml, and run `accord generate`.') %}
{% endmacro %}

{% macro default__count_repeats(columns, rows, repeats) -%}
  (select count(*) from ({{ repeats }}) accord_repeats)
{%- endmacro %}

{% macro default__can_delete(relation) %}
  {{ return(true) }}
{% endmacro %}
