{# The history table. Rows are only ever added. docs/history.md describes each column. #}

{% macro history_format() %}
  {{ return(1) }}
{% endmacro %}


{% macro history_columns() %}
  {{ return({
    'format_version': 'whole', 'checked_at': 'moment', 'written_at': 'moment', 'invocation_id': 'text',
    'node_id': 'text', 'relation_name': 'text', 'contract': 'text', 'contract_version': 'text',
    'rule_id': 'text', 'check_name': 'text', 'severity': 'text', 'status': 'text', 'breached': 'flag',
    'failures': 'whole', 'measured': 'number', 'baseline': 'number', 'limits': 'text', 'series': 'text',
    'message': 'text',
  }) }}
{% endmacro %}


{% macro history_is_on() %}
  {{ return(var('accord_history', true) | string | lower not in ('false', 'no', 'off', '0')) }}
{% endmacro %}


{% macro history_relation(schema=none) %}
  {{ return(api.Relation.create(
    database=target.database, schema=schema or var('accord_schema', none) or target.schema, identifier='accord_history', type='table'
  )) }}
{% endmacro %}


{% macro relation_exists(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier) is not none) }}
{% endmacro %}


{% macro append_history(records) %}
  {% set history = accord.history_relation() %}
  {% set columns = accord.history_columns() %}
  {% set stamp = {'format_version': accord.history_format(), 'written_at': accord.real_now(), 'invocation_id': invocation_id} %}

  {% if not accord.relation_exists(history) %}
    {% do accord.create_history(history, columns) %}
  {% endif %}
  {% for batch in records | batch(500) %}
    {% call statement('accord_append_history', auto_begin=true) %}
      insert into {{ history }} ({{ columns | join(', ') }}) values
      {%- for record in batch %}
        ({% for name, kind in columns.items() -%}
          {{ accord.history_literal(kind, stamp.get(name, record.get(name))) }}{{ ', ' if not loop.last }}
        {%- endfor %}){{ ',' if not loop.last }}
      {%- endfor %}
    {% endcall %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}


{% macro create_history(history, columns) %}
  {% set types = {
    'whole': dbt.type_bigint(), 'moment': dbt.type_timestamp(), 'text': dbt.type_string(),
    'flag': dbt.type_boolean(), 'number': accord.double_type(),
  } %}
  {% do accord.lock_history_creation() %}
  {# Asked first, because "if not exists" still needs the right to create schemas. #}
  {% if not adapter.check_schema_exists(history.database, history.schema) %}
    {% call statement('accord_create_schema', auto_begin=true) %}
      create schema if not exists {{ history.without_identifier().include(database=false) }}
    {% endcall %}
  {% endif %}
  {% call statement('accord_create_history', auto_begin=true) %}
    create table if not exists {{ history }} (
      {%- for name, kind in columns.items() %}
      {{ name }} {{ types[kind] }}{{ ',' if not loop.last }}
      {%- endfor %}
    )
  {% endcall %}
{% endmacro %}


{% macro history_literal(kind, value) %}
  {% if value is none %}
    {{ return('null') }}
  {% elif kind == 'text' %}
    {{ return(accord.text_literal(value | string)) }}
  {% elif kind == 'moment' %}
    {{ return(accord.moment_literal(value)) }}
  {% elif kind == 'number' %}
    {{ return(accord.number_literal(value)) }}
  {% endif %}
  {{ return(value | lower) }}
{% endmacro %}
