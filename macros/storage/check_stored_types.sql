{#
  A pre-hook for an incremental model, a snapshot or a seed. dbt inserts into the table as it was first built, whatever
  the rows now are, and the warehouse rounds to fit. This hook raises an error if that could change a value in one of
  `columns`.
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
  {% set query %}
    {%- if is_reloaded %}
      {#- The types that dbt would give the seed's columns. An empty column has none. #}
      {%- set rows, stated = load_agate_table(), config.get('column_types') or {} %}
    select 1 as accord_one
      {%- for name in rows.column_names %}
        {%- if rows.columns[name].values() | reject('none') | list %}
    , cast(null as {{ stated.get(name) or adapter.convert_type(rows, loop.index0) }}) as {{ adapter.quote(name) }}
        {%- endif %}
      {%- endfor %}
    {%- elif is_declared %}
    {{ get_empty_schema_sql(model.columns) }}
    {%- endif %}
  {% endset %}
  {% set new = accord.stored_types('(\n' ~ query ~ '\n) accord_new') if is_reloaded or is_declared else {} %}
  {% for name, type in ([] if new else accord.model_types()) %}
    {% do new.update({name | string | lower: {'type': type}}) %}
  {% endfor %}
  {% set stored = accord.stored_types(this) %}

  {% set is_synced = not is_snapshot and config.get('on_schema_change') | string == 'sync_all_columns' %}
  {% set problems = [] %}
  {% for column in columns %}
    {% set name = accord.text_argument('check_stored_types', 'columns', column) | lower %}
    {% set held, given = (stored.get(name) or {}).get('type'), (new.get(name) or {}).get('type') %}
    {% if not held or not given or held == given %}
      {% set is_kept = true %}
    {% elif not is_synced %}
      {% set is_kept = accord.keeps_values(held, given, is_declared) %}
    {% else %}
      {# dbt converts the stored values, but may overlook a time's or an array's size. #}
      {% set before, after = accord.type_capacity(held), accord.type_capacity(given) %}
      {% set is_overlooked = before.kind == after.kind and before.kind.startswith(('time', 'array')) %}
      {% set is_kept = before.detail == after.detail if is_overlooked
        else before.kind == 'text' or accord.keeps_values(given, held, false) %}
    {% endif %}
    {% if not is_kept %}
      {% do problems.append('column ' ~ name ~ ' is ' ~ held ~ ' in the table but ' ~ given ~ ' in the new rows') %}
    {% endif %}
  {% endfor %}
  {% if problems %}
    {% set cause = {'reason': 'stored-type', 'message': problems | join('; ')} %}
    {% do accord.remember('stopped_builds', model.unique_id, cause) %}
    {% set can_rebuild = not is_snapshot and config.get('full_refresh') is not false %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ') ~ '. Storing them could change values,'
      ~ ' so the table does not keep ' ~ accord.text_argument('check_stored_types', 'contract_file', contract_file)
      ~ '. ' ~ ('Rebuild it with --full-refresh, or alter' if can_rebuild else 'Alter') ~ " the column's type."
      ~ " If the table's type is the right one, cast to it.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
