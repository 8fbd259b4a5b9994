{#
  A pre-hook for an incremental model, a snapshot or a seed. dbt inserts into the table as it was first built,
  whatever the rows now are, and the warehouse rounds to fit. This raises before that happens to `columns`.
#}
{% macro check_stored_types(contract_file, columns) %}
  {% if not accord.is_checking() %}
    {{ return('') }}
  {% endif %}
  {% set is_snapshot = model.resource_type == 'snapshot' %}
  {% set is_reloaded = model.resource_type == 'seed' and not should_full_refresh() %}
  {% if load_cached_relation(this) is none or not (is_snapshot or is_reloaded or is_incremental()) %}
    {{ return('') }}
  {% endif %}

  {# Under dbt's model contract, the new rows have the declared types. #}
  {% set is_declared = model.resource_type == 'model' and (config.get('contract') or {}).enforced %}
  {% if not is_declared %}
    {% do accord.send_header() %}
  {% endif %}
  {% set query = accord.seed_types_sql() if is_reloaded
    else get_empty_schema_sql(model.columns) if is_declared else model.compiled_code %}
  {% set new = accord.types_by_column('(\n' ~ query ~ '\n) accord_new') %}
  {% set stored = accord.types_by_column(this) %}

  {% set is_synced = not is_snapshot and config.get('on_schema_change') | string == 'sync_all_columns' %}
  {% set problems = [] %}
  {% for column in columns %}
    {% set name = accord.text_argument('check_stored_types', 'columns', column) | lower %}
    {% if name in new and name in stored and not (
      accord.keeps_synced_values(stored[name], new[name]) if is_synced
      else accord.keeps_values(stored[name], new[name], is_declared)
    ) %}
      {% do problems.append('column ' ~ name ~ ' is ' ~ stored[name] ~ ' in the table but ' ~ new[name]
        ~ ' in the new rows') %}
    {% endif %}
  {% endfor %}
  {% if problems %}
    {% do accord.remember('stopped_builds', model.unique_id, problems | join('; ')) %}
    {% set can_rebuild = not is_snapshot and config.get('full_refresh') is not false %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ') ~ '. Storing them could change values,'
      ~ ' so the table does not keep ' ~ accord.text_argument('check_stored_types', 'contract_file', contract_file)
      ~ '. ' ~ ('Rebuild it with --full-refresh, or alter' if can_rebuild else 'Alter') ~ " the column's type."
      ~ " If the table's type is the right one, cast to it.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{% macro types_by_column(relation) %}
  {% set types = {} %}
  {% for row in run_query(accord.column_types_sql(relation, [])).rows %}
    {% do types.update({row[0] | string | lower: row[1]}) %}
  {% endfor %}
  {{ return(types) }}
{% endmacro %}


{# A query with the types that dbt would give the running seed's columns. An empty column has none. #}
{% macro seed_types_sql() %}
  {% set rows, stated = load_agate_table(), config.get('column_types') or {} %}
  select 1 as accord_one
    {%- for name in rows.column_names %}
      {%- if rows.columns[name].values() | reject('none') | list %}
    , cast(null as {{ stated.get(name) or adapter.convert_type(rows, loop.index0) }}) as {{ adapter.quote(name) }}
      {%- endif %}
    {%- endfor %}
{% endmacro %}
