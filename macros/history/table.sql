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
    'group_key': 'text', 'message': 'text',
  }) }}
{% endmacro %}


{% macro history_is_on() %}
  {{ return(var('accord_history', true) | string | lower not in ('false', 'no', 'off', '0')) }}
{% endmacro %}


{% macro history_relation(schema=none, name='accord_history') %}
  {{ return(api.Relation.create(
    database=target.get('database'), schema=schema or var('accord_schema', none) or target.schema, identifier=name, type='table'
  )) }}
{% endmacro %}


{% macro relation_exists(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier) is not none) }}
{% endmacro %}


{# `batches` pairs what `describe_node` gives with that resource's records. #}
{% macro append_history(batches) %}
  {% set stamp = {'format_version': accord.history_format(), 'checked_at': accord.utc_now(), 'written_at': accord.real_now(), 'invocation_id': invocation_id} %}
  {% set rows = [] %}
  {% for about, records in batches %}
    {% set shared = dict(stamp, node_id=about.node_id, relation_name=about.relation_name, contract=about.contract, contract_version=about.contract_version) %}
    {% for record in records %}
      {% do rows.append(dict(shared, **record)) %}
    {% endfor %}
  {% endfor %}
  {% do accord.append_rows(accord.history_relation(), accord.history_columns(), rows) %}
{% endmacro %}
