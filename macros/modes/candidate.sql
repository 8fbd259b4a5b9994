{# The rows that a model would hold after its build, worked out before it. #}

{# A subquery with an alias. If `staged` names a table, the query is stored there first, so that it runs once. #}
{% macro candidate_rows(staged) %}
  {% if staged is none %}
    {% set query = model.compiled_code %}
  {% else %}
    {% set key = accord.incremental_key() if is_incremental() else none %}
    {% do run_query('drop table if exists ' ~ staged) %}
    {% set staging %}
      {{ config.get('sql_header') or '' }}
      {% if accord.trait('staging') %}
        {{ accord.trait('staging').format(staged | string) }}
      {% else %}
        create table {{ staged }} {{ accord.trait('table_options') or '' }} as
      {% endif %}
      {{ model.compiled_code }}
    {% endset %}
    {% do run_query(staging) %}
    {% set query = 'select * from ' ~ staged if key is none else accord.merged_rows_sql(staged, key) %}
  {% endif %}
  {{ return('(\n' ~ query ~ '\n) accord_candidate') }}
{% endmacro %}


{# The columns or expressions by which new rows replace old ones. There are none if the strategy only appends. #}
{% macro incremental_key() %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% set unforeseen = [] if strategy in ('default', 'append', 'merge', 'delete+insert') else [strategy] %}
  {% for option in (
    'incremental_predicates', 'predicates', 'merge_update_columns', 'merge_exclude_columns', 'merge_clauses',
    'merge_on_using_columns', 'merge_update_condition', 'merge_insert_condition', 'merge_update_set_expressions',
  ) if model.config.get(option) %}
    {% do unforeseen.append(option) %}
  {% endfor %}
  {% if unforeseen %}
    {% do accord.refuse_unprotected("they can't be foreseen under `" ~ unforeseen[0]
      ~ '`. Use `on_breach: fail` or `quarantine`.') %}
  {% endif %}

  {% set key = config.get('unique_key') or [] %}
  {% if strategy == 'append' or (strategy == 'default' and accord.trait('appends_by_default')) %}
    {{ return([]) }}
  {% elif key is not string %}
    {{ return(key) }}
  {% endif %}
  {# dbt takes a list in one text too, such as "id, day". #}
  {{ return([key] if '(' in key or "'" in key else key.split(',')) }}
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
      {{ accord.trait('merge_operator') or '=' }} accord_old.accord_key_{{ loop.index }}
    {%- endfor %}
  )
  {%- endif %}
  union all
  select {{ selects[1] }}
  from {{ staged }}
{% endmacro %}
