{# The rows that a model would hold after its build, worked out before it. #}

{# SQL for a from clause. A table's query is stored in `staged` first, so that it runs once for all the rules. #}
{% macro candidate_rows(staged) %}
  {% set query = model.compiled_code %}
  {% if config.get('materialized') == 'view' %}
    {% do accord.send_sql_header() %}
  {% else %}
    {% set replaced_by = accord.incremental_key() if is_incremental() else none %}
    {% set create = accord.trait('staging') or accord.storing_statement('{}') %}
    {% do run_query('drop table if exists ' ~ staged) %}
    {% do run_query((config.get('sql_header') or '') ~ '\n' ~ create.replace('{}', staged | string) ~ '\n' ~ query) %}
    {% set query = 'select * from ' ~ staged if replaced_by is none else accord.merged_rows(staged, replaced_by) %}
  {% endif %}
  {{ return('/* accord: candidate */ (\n' ~ query ~ '\n) accord_candidate') }}
{% endmacro %}


{% macro is_candidate(relation) %}
  {{ return(relation is string and '/* accord: candidate */' in relation) }}
{% endmacro %}


{# The columns or expressions by which new rows replace old ones: none if the strategy only appends. #}
{% macro incremental_key() %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% if strategy not in ('default', 'append', 'merge', 'delete+insert') %}
    {% do accord.refuse('block', "can't foresee the rows of the strategy " ~ strategy ~ '. Use `on_breach: fail` or `quarantine`.') %}
  {% endif %}
  {% set key = config.get('unique_key') or [] %}
  {% set appends = strategy == 'append' or (strategy == 'default' and accord.trait('appends_by_default')) %}
  {% set is_list_in_text = key is string and '(' not in key and "'" not in key %}
  {{ return([] if appends else key.split(',') if is_list_in_text else [key] if key is string else key) }}
{% endmacro %}


{# The old rows that stay, and the new ones, with the columns that `on_schema_change` would leave. #}
{% macro merged_rows(staged, key) %}
  {% set stored = accord.readable(this.render()) %}
  {% set old = run_query('select * from ' ~ stored ~ ' accord_old where 1 = 0').column_names | list %}
  {% set new = run_query('select * from ' ~ staged ~ ' where 1 = 0').column_names | list %}
  {% set names = {'sync_all_columns': new, 'append_new_columns': (old + new) | unique | list}.get(config.get('on_schema_change'), old) %}
  {% set selects = [] %}
  {% for present in (old, new) %}
    {% set known = present | map('lower') | list %}
    {% set columns %}{% for name in names %}{{ '' if name | lower in known else 'null as ' }}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
    {% do selects.append('select ' ~ columns) %}
  {% endfor %}
  {% set keys %}{% for part in key %}{{ part }} as accord_key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
  {% set same = accord.trait('merge_operator') or '=' %}
  {{ selects[0] }}
  {%- if key %}
  from (select accord_stored.*, {{ keys }} from {{ stored }} accord_stored) accord_old
  where not exists (
    select 1 from (select {{ keys }} from {{ staged }}) accord_new
    where {% for _ in key %}{{ ' and ' if not loop.first }}accord_new.accord_key_{{ loop.index }} {{ same }} accord_old.accord_key_{{ loop.index }}{% endfor %}
  )
  {%- else %}
  from {{ stored }} accord_old
  {%- endif %}
  union all
  {{ selects[1] }} from {{ staged }}
{% endmacro %}
