{# The rows that a model would hold after its build, worked out before it. #}

{#
  A subquery with an alias. If `staged` names a table, the query is stored there first, so that it runs once.
  `key` is from `incremental_key`, or none if no old rows stay.
#}
{% macro candidate_rows(staged, key) %}
  {% if staged is none %}
    {% set query = model.compiled_code %}
  {% else %}
    {% do run_query('drop table if exists ' ~ staged) %}
    {% set staging %}
      {{ config.get('sql_header') or '' }}
      {% if accord.dialect().staging %}
        {{ accord.dialect().staging.format(staged | string) }}
      {% else %}
        create table {{ staged }} {{ accord.dialect().table_options }} as
      {% endif %}
      {{ model.compiled_code }}
    {% endset %}
    {% do run_query(staging) %}
    {% set query = 'select * from ' ~ staged if key is none else accord.merged_rows_sql(staged, key) %}
  {% endif %}
  {{ return('(\n' ~ query ~ '\n) accord_candidate') }}
{% endmacro %}


{#
  (key, unforeseen): the columns or expressions by which new rows replace old ones, of which there are none if the
  strategy only appends; and a strategy or an option under which the result can't be foreseen, or none.
#}
{% macro incremental_key() %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% set unforeseen = [] if strategy in ('default', 'append', 'merge', 'delete+insert') else [strategy] %}
  {% for option in (
    'incremental_predicates', 'predicates', 'merge_update_columns', 'merge_exclude_columns', 'merge_clauses',
    'merge_on_using_columns', 'merge_update_condition', 'merge_insert_condition', 'merge_update_set_expressions',
  ) if model.config.get(option) %}
    {% do unforeseen.append(option) %}
  {% endfor %}

  {% set key = config.get('unique_key') or [] %}
  {% if strategy == 'append' or (strategy == 'default' and accord.dialect().appends_by_default) %}
    {% set key = [] %}
  {% elif key is string %}
    {# dbt takes a list in one text too, such as "id, day". #}
    {% set key = [key] if '(' in key or "'" in key else key.split(',') %}
  {% endif %}
  {{ return([key, unforeseen[0] if unforeseen else none]) }}
{% endmacro %}


{# The old rows that stay, and the new ones, with the columns that `on_schema_change` would leave. #}
{% macro merged_rows_sql(staged, key) %}
  {% set old, new = accord.column_names(accord.rows_sql(this)), accord.column_names(staged) %}
  {% set by_setting = {'sync_all_columns': new, 'append_new_columns': (old + new) | unique | list} %}
  {% set selects = [] %}
  {% for present in (old | map('lower') | list, new | map('lower') | list) %}
    {% set columns = [] %}
    {% for name in by_setting.get(config.get('on_schema_change') | string, old) %}
      {% do columns.append(('' if name | lower in present else 'null as ') ~ adapter.quote(name)) %}
    {% endfor %}
    {% do selects.append(columns | join(', ')) %}
  {% endfor %}
  {% set keys = [] %}
  {% for part in key %}
    {% do keys.append(part ~ ' as accord_key_' ~ loop.index) %}
  {% endfor %}

  select {{ selects[0] }}
  from (select {{ (['accord_rows.*'] + keys) | join(', ') }} from {{ accord.rows_sql(this) }}) accord_old
  {%- if keys %}
  where not exists (
    select 1
    from (select {{ keys | join(', ') }} from {{ staged }}) accord_new
    {%- for _ in keys %}
    {{ 'where' if loop.first else 'and' }} accord_new.accord_key_{{ loop.index }}
      {{ accord.dialect().merge_operator }} accord_old.accord_key_{{ loop.index }}
    {%- endfor %}
  )
  {%- endif %}
  union all
  select {{ selects[1] }}
  from {{ staged }}
{% endmacro %}
