{# Everything that differs between warehouses. Each has a `default__` form in default.sql. #}

{#
  One plain fact from the mapping that the warehouse's `traits` returns, or none.

    has_values          `values` can stand in a from clause
    json_rows           a from clause that gives each array in the JSON {} as `item`, where long `values` are slow
    text_type           a type for text of any length, if dbt's string type is not one
    timestamp_type      a type for microseconds without a zone, if dbt's timestamp type is not one
    exact_number        how to write {} as a decimal, where a plain 0.1 is a float
    table_options       what follows the columns of a table that Accord creates
    staging             how `create table {} as` begins for rows that are checked and then dropped
    appends_by_default  an incremental model ignores `unique_key` unless it names a strategy
    merge_operator      how an incremental model compares keys, if not with =
    has_no_sizes        a query's decimals have no precision or scale
    type_patterns       patterns that replace some of those in the macro `type_patterns`
#}
{% macro trait(name) %}
  {{ return(adapter.dispatch('traits', 'accord')().get(name)) }}
{% endmacro %}

{#
  One fact about the warehouse's SQL, for the `default__` macros. `default__dialect` describes them all, and
  gives those that a warehouse's own `dialect` leaves out. This one is internal: a project changes the SQL
  by defining the macros below.
#}
{% macro dialect(name) %}
  {% set facts = adapter.dispatch('dialect', 'accord')() %}
  {{ return(facts[name] if name in facts else accord.default__dialect()[name]) }}
{% endmacro %}

{% macro text_type() %}
  {{ return(accord.trait('text_type') or dbt.type_string()) }}
{% endmacro %}

{% macro timestamp_type() %}
  {{ return(accord.trait('timestamp_type') or dbt.type_timestamp()) }}
{% endmacro %}

{# A query for `rows`, each a list of SQL for the columns that `names` lists. There is at least one. #}
{% macro inline_rows(names, rows) %}
  {{ return(adapter.dispatch('inline_rows', 'accord')(names, rows)) }}
{% endmacro %}

{# What to put in a from clause to read all of a relation. #}
{% macro readable(relation) %}
  {{ return(adapter.dispatch('readable', 'accord')(relation)) }}
{% endmacro %}

{# True if the column, of any type, is none of the string literals. #}
{% macro not_listed(column, literals) %}
  {{ return(adapter.dispatch('not_listed', 'accord')(column, literals)) }}
{% endmacro %}

{# A string literal that holds exactly `text`. A plain word needs no dispatch, which is slow on dbt v2. #}
{% macro text_literal(text) %}
  {% if text.isidentifier() and text.isascii() %}
    {{ return("'" ~ text ~ "'") }}
  {% endif %}
  {{ return(adapter.dispatch('text_literal', 'accord')(text)) }}
{% endmacro %}

{% macro double_type() %}
  {{ return(adapter.dispatch('double_type', 'accord')()) }}
{% endmacro %}

{# Compares at the column's own precision: 0.1 in a 4-byte float is not above 0.1. #}
{% macro compare_number(expression, operator, number) %}
  {{ return(adapter.dispatch('compare_number', 'accord')(expression, operator, number)) }}
{% endmacro %}

{% macro is_nan(expression) %}
  {{ return(adapter.dispatch('is_nan', 'accord')(expression)) }}
{% endmacro %}

{# True unless the value, as printed and rounded to 12 decimals, is a multiple of `step`. #}
{% macro not_multiple_of(expression, step) %}
  {{ return(adapter.dispatch('not_multiple_of', 'accord')(expression, step)) }}
{% endmacro %}

{# True if `pattern`, in the syntax of docs/rules.md, matches anywhere in the text. #}
{% macro matches(expression, pattern) %}
  {{ return(adapter.dispatch('matches', 'accord')(expression, pattern)) }}
{% endmacro %}

{# A date, or a timestamp with or without a zone, as a UTC timestamp without one. #}
{% macro to_utc(expression, timezone, end_of_day) %}
  {{ return(adapter.dispatch('to_utc', 'accord')(expression, timezone, end_of_day)) }}
{% endmacro %}

{% macro epoch_to_utc(expression, milliseconds_per_unit) %}
  {{ return(adapter.dispatch('epoch_to_utc', 'accord')(expression, milliseconds_per_unit)) }}
{% endmacro %}

{% macro seconds_between(earlier, later) %}
  {{ return(adapter.dispatch('seconds_between', 'accord')(earlier, later)) }}
{% endmacro %}

{# A query for `column_name` and `data_type` (in lower case). `names` are the columns that are expected. #}
{% macro column_types_sql(relation, names) %}
  {{ return(adapter.dispatch('column_types_sql', 'accord')(relation, names)) }}
{% endmacro %}

{# True if `actual`, a `data_type` from `column_types_sql`, is `physical_type` under any of its names. #}
{% macro is_physical_type(actual, physical_type) %}
  {{ return(adapter.dispatch('is_physical_type', 'accord')(actual, physical_type)) }}
{% endmacro %}

{# (name, type in lower case) of a query's columns, with their sizes. None where `column_types_sql` needs no help. #}
{% macro query_types(sql) %}
  {{ return(adapter.dispatch('query_types', 'accord')(sql)) }}
{% endmacro %}

{# (name, type) of a query's columns where dbt's model contract ignores sizes; else nothing. #}
{% macro unchecked_query_types(sql) %}
  {{ return(adapter.dispatch('unchecked_query_types', 'accord')(sql)) }}
{% endmacro %}

{# Makes other dbt runs wait until this transaction has created the history table. #}
{% macro lock_history_creation() %}
  {{ return(adapter.dispatch('lock_history_creation', 'accord')()) }}
{% endmacro %}

{# True if `predicate` holds for some item of the array, which it calls `item`. #}
{% macro any_item(array, item, predicate) %}
  {{ return(adapter.dispatch('any_item', 'accord')(array, item, predicate)) }}
{% endmacro %}

{% macro array_size(array) %}
  {{ return(adapter.dispatch('array_size', 'accord')(array)) }}
{% endmacro %}

{# True if an item other than NULL appears twice. #}
{% macro array_has_repeats(array) %}
  {{ return(adapter.dispatch('array_has_repeats', 'accord')(array)) }}
{% endmacro %}

{# How many columns one select may have. #}
{% macro most_columns() %}
  {{ return(adapter.dispatch('most_columns', 'accord')()) }}
{% endmacro %}

{# An aggregate: the least value that `fraction` of the values or more do not exceed. None if there is no exact one. #}
{% macro percentile(expression, fraction) %}
  {{ return(adapter.dispatch('percentile', 'accord')(expression, fraction)) }}
{% endmacro %}

{# Raises unless an error in a post-hook undoes the build. #}
{% macro require_transactional_ddl() %}
  {{ return(adapter.dispatch('require_transactional_ddl', 'accord')()) }}
{% endmacro %}

{# A scalar subquery for how many rows `repeats` has: the repeated values of `columns` in `rows`. #}
{% macro count_repeats(columns, rows, repeats) %}
  {{ return(adapter.dispatch('count_repeats', 'accord')(columns, rows, repeats)) }}
{% endmacro %}

{# Whether `delete` can take single rows out of the table. #}
{% macro can_delete(relation) %}
  {{ return(adapter.dispatch('can_delete', 'accord')(relation)) }}
{% endmacro %}
