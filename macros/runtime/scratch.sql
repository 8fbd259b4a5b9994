{# Short-lived relations that Accord creates during a run. #}

{#
  The name for a relation that one node creates, reads and drops. The name is the same in each run, so the next run
  replaces a relation that a killed run left behind.
#}
{% macro scratch_relation(purpose) %}
  {% set node = accord.running_node() %}
  {% set tested = accord.tested_node(node) if node.resource_type in ('model', 'snapshot', 'test') else none %}
  {#
    The relation goes beside the model, but not into an external catalog, which may refuse temporary tables and many
    types.
  #}
  {% set is_beside = tested and tested.resource_type != 'source' and not tested.config.get('catalog_name') %}
  {% set beside = tested if is_beside else target %}
  {% set name = 'accord_' ~ purpose ~ '_' ~ local_md5(node.unique_id)[:16] %}
  {% set relation = api.Relation.create(
    database=beside.get('database'), schema=beside.schema, identifier=name, type='table'
  ) %}
  {% if not (is_beside and tested.unique_id == node.unique_id) %}
    {% do accord.ensure_schema(relation) %}
  {% endif %}
  {{ return(relation) }}
{% endmacro %}


{# Runs a statement that returns no rows. `run_query` would try to fetch rows, which fails on Spark's thrift server. #}
{% macro send(sql) %}
  {% call statement('accord_send', auto_begin=false) %}{{ sql }}{% endcall %}
{% endmacro %}


{# Checks for the schema first, because "create schema if not exists" still needs the right to create schemas. #}
{% macro ensure_schema(relation) %}
  {% if not adapter.check_schema_exists(relation.database, relation.schema) %}
    {# `adapter.create_schema` would commit the open transaction. The macro `create_schema` does not. #}
    {% do create_schema(relation.without_identifier()) if accord.dialect().undoes_builds
      else adapter.create_schema(relation) %}
  {% endif %}
{% endmacro %}
