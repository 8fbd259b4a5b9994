{#
  For an incremental model that deletes rows before it inserts their new versions. If a constraint of Accord's refuses
  the insert, the delete must be undone. `step` is `begin` in the pre-hook, and `commit` in the post-hook.
#}
{% macro keep_rows(step) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% elif step == 'commit' %}
    {% do run_query('commit') if accord.store().open_replacements.pop(model.unique_id, none) %}
  {% elif not is_incremental() %}
    {{ return('') }}
  {% elif accord.dialect().failed_insert == 'undone after begin' %}
    {% set id = accord.transaction_id(this, always=true) %}
    {% if id is none or id != accord.transaction_id(this, always=true) %}
      {% do run_query('begin') %}
      {% do accord.remember('open_replacements', model.unique_id, true) %}
    {% endif %}
  {% elif accord.dialect().failed_insert == 'not undone' and accord.dialect().constraints_sql %}
    {# `generate` writes no constraint on such a warehouse, but a table keeps the constraints that it was built with. #}
    {% set node = accord.tested_node(model) %}
    {% set wanted = {'columns': node.columns | map('lower') | list, 'not_null': [], 'primary_key': []} %}
    {% set problems = accord.constraint_problems(wanted, node, this, trusts_hooks=false) %}
    {% if problems %}
      {% do accord.refuse('keep_rows', 'in the table of ' ~ model.name ~ ', ' ~ problems | join('; ')
        ~ '. A row that breaks it would cost the stored rows that dbt deletes first, so nothing was built.'
        ~ ' Drop the constraint, or build with --full-refresh. If it is your own, state it in the YAML.') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
