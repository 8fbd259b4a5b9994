{# Relations and settings that Accord needs for a moment. #}

{# A name for a relation that one node makes, reads and drops. A killed run's is replaced by the next. #}
{% macro scratch_relation(purpose) %}
  {% set node = accord.tested_node() if model.resource_type in ('model', 'test') else none %}
  {% set beside = node if node and node.resource_type != 'source' else target %}
  {{ return(api.Relation.create(
    database=beside.get('database'), schema=beside.schema, identifier='accord_' ~ purpose ~ '_' ~ local_md5(model.unique_id)[:16], type='table'
  )) }}
{% endmacro %}


{# The start of a statement that stores a query's rows. #}
{% macro storing_statement(table) %}
  {{ return('create table ' ~ table ~ ' ' ~ (accord.trait('table_options') or '') ~ ' as') }}
{% endmacro %}


{# Returns whether it was missing. Asked first, because "if not exists" still needs the right to create schemas. #}
{% macro ensure_schema(relation) %}
  {% set missing = not adapter.check_schema_exists(relation.database, relation.schema) %}
  {% if missing %}
    {% do adapter.create_schema(relation) %}
  {% endif %}
  {{ return(missing) }}
{% endmacro %}


{# A pre-hook runs before dbt has sent the model's `sql_header`, which the model's query may need. #}
{% macro send_sql_header() %}
  {% if config.get('sql_header') %}
    {% do run_query(config.get('sql_header') ~ '\nselect 1 as one') %}
  {% endif %}
{% endmacro %}
