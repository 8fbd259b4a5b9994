{#
  Accord's own tables. Rows are only ever added, and docs/history.md describes each column.

  To add a column, list it last. Readers see it as NULL in a table that lacks it, and the next write adds it.
  Older releases name the columns that they write, so they can still share the table.
#}

{#
  A table: its `relation`, the `format` of its rows, each of its `columns` with its kind, each kind's type, and
  whether the history `is_on`.
#}
{% macro own_table(name, schema=none) %}
  {% set columns = {
    'accord_history': {
      'format_version': 'whole', 'checked_at': 'moment', 'written_at': 'moment', 'invocation_id': 'text',
      'node_id': 'text', 'relation_name': 'text', 'contract': 'text', 'contract_version': 'text',
      'rule_id': 'text', 'check_name': 'text', 'severity': 'text', 'status': 'text', 'breached': 'flag',
      'failures': 'whole', 'measured': 'number', 'baseline': 'number', 'limits': 'text', 'series': 'text',
      'group_key': 'text', 'message': 'text',
      'fingerprint': 'text', 'lower_limit': 'number', 'upper_limit': 'number',
      'target_schema': 'text', 'mark': 'text', 'checked_from': 'text', 'all_checked_at': 'moment',
      'reason': 'text', 'rows_behind': 'whole',
    },
    'accord_alerts': {
      'format_version': 'whole', 'written_at': 'moment', 'subject': 'text', 'destination': 'text', 'state': 'text',
      'node_id': 'text', 'relation_name': 'text', 'sent_at': 'moment', 'about': 'text',
    },
    'accord_mutes': {
      'format_version': 'whole', 'written_at': 'moment', 'node_id': 'text', 'relation_name': 'text',
      'rule_id': 'text', 'muted_until': 'moment', 'reason': 'text',
    },
  } %}
  {% set dialect = accord.dialect() %}
  {% set schema = schema or var('accord_schema', none) or target.schema %}
  {{ return({
    'relation': api.Relation.create(database=target.get('database'), schema=schema, identifier=name, type='table'),
    'is_on': var('accord_history', true) | string | lower not in ('false', 'no', 'off', '0'),
    'format': 1,
    'columns': columns[name],
    'types': {
      'whole': dbt.type_bigint(),
      'flag': dbt.type_boolean(),
      'number': dialect.double_type,
      'moment': dialect.timestamp_type,
      'text': dialect.text_type,
    },
  }) }}
{% endmacro %}


{# The columns that the stored table lacks, or none if there is no such table. #}
{% macro missing_columns(table) %}
  {% set stored = adapter.get_relation(table.relation.database, table.relation.schema, table.relation.identifier) %}
  {% if stored is none %}
    {{ return(none) }}
  {% endif %}
  {% set present = accord.column_names(table.relation) | map('lower') | list %}
  {{ return(table.columns | list | reject('in', present) | list) }}
{% endmacro %}


{# A subquery for the rows in this release's format, with every column. None if there is no such table. #}
{% macro stored_rows(table) %}
  {% set question = 'columns missing from ' ~ table.relation %}
  {% set answer = accord.store().warehouse_answers.get(question)
    or accord.remember('warehouse_answers', question, {'missing': accord.missing_columns(table)}) %}
  {% if answer.missing is none %}
    {{ return(none) }}
  {% endif %}
  (
    select accord_stored.*
      {%- for name in answer.missing %}
      , cast(null as {{ table.types[table.columns[name]] }}) as {{ name }}
      {%- endfor %}
    from {{ table.relation }} accord_stored
    where format_version = {{ table['format'] }}
  )
{% endmacro %}


{# `resource` is from `describe_node`. #}
{% macro history_rows(resource, results, checked_at) %}
  {% set shared = {
    'checked_at': accord.moment_text(checked_at),
    'invocation_id': invocation_id,
    'node_id': resource.node_id,
    'relation_name': resource.relation_name,
    'contract': resource.contract,
    'contract_version': resource.contract_version,
    'target_schema': target.schema,
  } %}
  {% set rows = [] %}
  {% for result in results %}
    {% do rows.append(dict(result, **shared)) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
