{#
  Fails for each key value that repeats. A key with a NULL in it passes.

  fields              the columns of a composite key
  window, time_field  look only at rows whose time_field is within this duration of now
  timezone            the zone of a time column that has none (default UTC)
  unit                s or ms, for a time stored as an epoch
#}
{% test unique_key(
  model, column_name=none, fields=none, window=none, time_field=none, timezone=none, unit=none, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('unique_key', kwargs) if kwargs %}
  {% set key = accord.key_argument('unique_key', 'column_name', column_name, 'fields', fields) %}
  {% set is_recent = none %}
  {% if (window is none) != (time_field is none) %}
    {% do accord.refuse('unique_key', '`window` and `time_field` go together.') %}
  {% elif window is not none %}
    {% set column = accord.name_argument('unique_key', 'time_field', time_field) %}
    {% set time = accord.time_column_argument('unique_key', column, timezone, unit) %}
    {% set start = accord.utc_now() - accord.duration_argument('unique_key', 'window', window) %}
    {% set is_recent = accord.instant_sql(time, 'last') ~ ' >= ' ~ accord.moment_literal(start) %}
  {% endif %}
  {% set rule = accord.rule(
    model, 'unique_key', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    offenders=accord.repeated_keys_sql,
    quick_count={'aggregate': 'count({0}) - count(distinct {0})', 'of': key[0]} if key | length == 1 else none,
    parameters={'key': key, 'is_recent': is_recent}, noun='repeated key',
    demand='no repeated value' ~ (' within ' ~ window if window else ''), safe_on=none if window or fields else 'key'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{# The query for the keys that repeat. Under `new_rows`, the keys of the new rows are compared with all rows. #}
{% macro repeated_keys_sql(rule, scope) -%}
  {%- set key, is_recent = rule.parameters.key, rule.parameters.is_recent -%}
  {%- set new_keys -%}
    (
      select distinct
        {%- for column in key %}
        {{ column }} as accord_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
      from {{ scope.rows }}
    ) accord_new
  {%- endset -%}
  {%- set is_same_key -%}
    {%- for column in key -%}
      accord_rows.{{ column }} = accord_new.accord_key_{{ loop.index }}{{ ' and ' if not loop.last }}
    {%- endfor -%}
  {%- endset -%}

  {%- set table, names = (scope.part['stored'] or scope.relation) if scope.part else '', [] -%}
  {%- for column in key if table is not string and accord.dialect().index_sql -%}
    {%- do names.append(accord.text_literal(column[1:-1] if column[0] == '"' else column | lower)) -%}
  {%- endfor -%}
  {%- set has_index = names and run_query(accord.dialect_sql(
    'index_sql', relation=accord.text_literal(table.render()), names=names | join(', '), count=names | length
  )).rows | length > 0 -%}
  {#- Given a plain join, PostgreSQL often reads the whole table. A lateral join makes it use the index. -#}
  {%- set looked_up -%}
    (
      select accord_rows.*
      from {{ new_keys }}
      cross join lateral (select * from {{ table }} accord_rows where {{ is_same_key }} offset 0) accord_rows
      {%- if key | length == 1 %}
      {#- Most new keys are above all old keys, and need no look-up. `order by` takes types that `max` does not. #}
      where accord_key_1
        <= (select {{ key[0] }} from {{ table }} where {{ key[0] }} is not null order by 1 desc limit 1)
      {%- endif %}
    ) accord_looked_up
  {%- endset -%}
  {%- set relation = (scope.relation | string).replace(table | string, looked_up) if has_index else scope.relation -%}

  select {{ key | join(', ') }}, count(*) as accord_repeats
  from {{ accord.rows_sql(relation, scope.filter) }}
  {%- if scope.part %}
  join {{ new_keys }} on {{ is_same_key }}
  {%- endif %}
  where {{ key | join(' is not null and ') }} is not null
    {%- if is_recent %}
    and {{ is_recent }}
    {%- endif %}
    {#-
      `has_repeats` is a quick first check, but costs a second read if a key does repeat. A test that stands alone
      leaves it out, so that it reads the table no more often than dbt's own `unique` does.
    #}
    {%- if accord.dialect().has_repeats and not scope.part
        and (rule.is_listed or rule.limits or scope.node.unique_id in accord.store().final_tables) %}
    and {{ accord.dialect_sql('has_repeats', columns=key | join(', '), rows=scope.rows) }}
    {%- endif %}
  group by {{ key | join(', ') }}
  having count(*) > 1
{%- endmacro %}
