{#
  A pre-hook for an incremental model or a snapshot. dbt inserts into the table as it was first built, whatever
  the query now gives, and the warehouse rounds to fit. This raises before that happens to one of `columns`.
#}
{% macro check_stored_types(contract_file, columns) %}
  {% if not accord.is_checking() or config.get('on_schema_change') | string == 'sync_all_columns' %}
    {{ return('') }}
  {% endif %}
  {% set is_snapshot = model.resource_type == 'snapshot' %}
  {% if load_cached_relation(this) is none or not (is_snapshot or is_incremental()) %}
    {{ return('') }}
  {% endif %}

  {# Under dbt's model contract, the new rows have the declared types. #}
  {% set is_declared = not is_snapshot and (config.get('contract') or {}).enforced %}
  {% if not is_declared %}
    {% do accord.send_header() %}
  {% endif %}
  {% set query = get_empty_schema_sql(model.columns) if is_declared else model.compiled_code %}
  {% set new = accord.types_by_column('(\n' ~ query ~ '\n) accord_new') %}
  {% set stored = accord.types_by_column(this) %}

  {% set problems = [] %}
  {% for column in columns %}
    {% set name = accord.text_argument('check_stored_types', 'columns', column) | lower %}
    {% if name in new and name in stored and not accord.keeps_values(stored[name], new[name], is_declared) %}
      {% do problems.append('column ' ~ name ~ ' is ' ~ stored[name] ~ ' in the table but ' ~ new[name]
        ~ ' in the new rows') %}
    {% endif %}
  {% endfor %}
  {% if problems %}
    {% do accord.remember('stopped_builds', model.unique_id, problems | join('; ')) %}
    {% set can_rebuild = not is_snapshot and config.get('full_refresh') is not false %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ') ~ '. Storing them could change values,'
      ~ ' so the table does not keep ' ~ accord.text_argument('check_stored_types', 'contract_file', contract_file)
      ~ '. ' ~ ('Rebuild it with --full-refresh, or alter' if can_rebuild else 'Alter') ~ " the column's type.") %}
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
