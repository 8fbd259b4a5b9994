{#
  Accord's own tables. Rows are only ever added, and docs/reference/history.md describes each column.

  To add a column, list it last. Readers see it as NULL in a table that lacks it, and the next write adds it.
  Older releases name the columns that they write, so they can still share the table.
#}

{#
  One of Accord's tables: its `relation`, the `format` of its rows, each of its `columns` with its kind, each kind's
  type, and whether the history `is_on`. With `of_baselines`, it is the table in the schema that
  `accord_baseline_schema` names, if any.
#}
{% macro own_table(name, of_baselines=false) %}
  {% set columns = {
    'accord_history': {
      'format_version': 'whole', 'checked_at': 'moment', 'written_at': 'moment', 'invocation_id': 'text',
      'node_id': 'text', 'relation_name': 'text', 'contract': 'text', 'contract_version': 'text',
      'rule_id': 'text', 'check_name': 'text', 'severity': 'text', 'status': 'text', 'breached': 'flag',
      'failures': 'whole', 'measured': 'number', 'baseline': 'number', 'limits': 'text', 'series': 'text',
      'group_key': 'text', 'message': 'text',
      'fingerprint': 'text', 'lower_limit': 'number', 'upper_limit': 'number',
      'target_schema': 'text', 'mark': 'text', 'checked_from': 'text', 'all_checked_at': 'moment',
      'reason': 'text', 'rows_behind': 'whole', 'observed_at': 'moment',
      'period_start': 'moment', 'period_end': 'moment',
    },
    'accord_alerts': {
      'format_version': 'whole', 'written_at': 'moment', 'subject': 'text', 'destination': 'text', 'state': 'text',
      'node_id': 'text', 'relation_name': 'text', 'sent_at': 'moment', 'about': 'text', 'incident_key': 'text',
    },
    'accord_mutes': {
      'format_version': 'whole', 'written_at': 'moment', 'node_id': 'text', 'relation_name': 'text',
      'rule_id': 'text', 'muted_until': 'moment', 'reason': 'text',
    },
    'accord_keys': {'format_version': 'whole', 'written_at': 'moment', 'hash_key': 'text'},
  } %}
  {% set dialect = accord.dialect() %}
  {% set database = var('accord_database', none) or target.get('database') %}
  {% set schema = var('accord_schema', none) or target.schema %}
  {% if of_baselines and var('accord_baseline_schema', none) %}
    {% set database, schema = var('accord_baseline_database', none) or database, var('accord_baseline_schema') %}
  {% elif of_baselines and var('accord_baseline_database', none) %}
    {% set database = var('accord_baseline_database') %}
  {% endif %}
  {{ return({
    'relation': api.Relation.create(database=database, schema=schema, identifier=name, type='table'),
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


{# The columns that the stored table lacks, or none if there is no such table. The warehouse is asked once a run. #}
{% macro missing_columns(table) %}
  {% set known = accord.store().own_tables.get(table.relation | string) %}
  {% if known %}
    {{ return(known.missing) }}
  {% endif %}
  {% set stored = adapter.get_relation(table.relation.database, table.relation.schema, table.relation.identifier) %}
  {% set present = [] if stored is none else accord.column_names(table.relation) | map('lower') | list %}
  {% set missing = table.columns | list | reject('in', present) | list if present else none %}
  {{ return(accord.remember('own_tables', table.relation | string, {'missing': missing}).missing) }}
{% endmacro %}


{# A subquery for the rows in this release's format, with every column. None if there is no such table. #}
{% macro stored_rows(table) %}
  {% set missing = accord.missing_columns(table) %}
  {% if missing is none %}
    {{ return(none) }}
  {% endif %}
  (
    select accord_stored.*
      {%- for name in missing %}
      , cast(null as {{ table.types[table.columns[name]] }}) as {{ name }}
      {%- endfor %}
    from {{ table.relation }} accord_stored
    where format_version = {{ table['format'] }}
  )
{% endmacro %}


{# Whether `delete` can take rows out of one of Accord's tables. If not, the table is only a folder of files. #}
{% macro can_delete_from(relation) %}
  {% set can_delete = accord.dialect().can_delete %}
  {% if can_delete is string %}
    {% set asking = accord.dialect_sql('can_delete', database=accord.text_literal(relation.database)) %}
    {{ return(run_query(asking).rows | length > 0) }}
  {% elif can_delete or not accord.dialect().describe_table %}
    {{ return(can_delete) }}
  {% endif %}
  {% for row in run_query(accord.dialect_sql('describe_table', relation=relation)).rows if row[0] == 'Provider' %}
    {{ return(row[1] | lower in ('delta', 'iceberg', 'hudi')) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# Turns results into rows of the history, by adding the run and the resource. `resource` is from `describe_node`. #}
{% macro history_rows(resource, results, checked_at) %}
  {% set shared = {
    'checked_at': accord.moment_text(checked_at),
    'invocation_id': invocation_id,
    'node_id': resource.node_id,
    'relation_name': resource.relation_name,
    'contract': resource.contract,
    'contract_version': resource.contract_version,
    'target_schema': resource.target_schema,
    'observed_at': resource.get('observed_at'),
  } %}
  {% set rows = [] %}
  {% for result in results %}
    {% do rows.append(dict(result, **shared)) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
