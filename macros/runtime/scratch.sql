{# Relations that Accord needs for a moment. #}

{# A name for a relation that one node makes, reads and drops. A killed run's is replaced by the next. #}
{% macro scratch_relation(purpose) %}
  {% set node = accord.running_node() %}
  {% set tested = accord.tested_node(node) if node.resource_type in ('model', 'test') else none %}
  {% set beside = tested if tested and tested.resource_type != 'source' else target %}
  {% set name = 'accord_' ~ purpose ~ '_' ~ local_md5(node.unique_id)[:16] %}
  {{ return(api.Relation.create(
    database=beside.get('database'), schema=beside.schema, identifier=name, type='table'
  )) }}
{% endmacro %}


{# Returns whether it was missing. Asked first, because "if not exists" still needs the right to create schemas. #}
{% macro ensure_schema(relation) %}
  {% set missing = not adapter.check_schema_exists(relation.database, relation.schema) %}
  {% if missing %}
    {% do adapter.create_schema(relation) %}
  {% endif %}
  {{ return(missing) }}
{% endmacro %}
