{# The on-run-start hook. It stops a run that could not enforce the contracts, and otherwise records the start. #}
{% macro start_run() %}
  {% if not accord.is_checking() %}
    {{ return('') }}
  {% endif %}
  {# Create the store now. On dbt v2, models that start at the same time could each create their own. #}
  {% do accord.store() %}
  {# The format that this package honours. `accord generate` writes it as `meta.accord.yaml_format`. #}
  {% set format, resources = 3, [] %}
  {# dbt 1 does not say what a retry has selected, so every node then counts as selected. #}
  {% set selected = selected_resources or graph.nodes %}
  {% for node in graph.nodes.values() | list + graph.sources.values() | list %}
    {% set meta = node['config']['meta'] or node['meta'] or {} %}
    {% set facts = meta['accord_scan']['facts'] if 'accord_scan' in meta else meta['accord'] %}
    {% do resources.append([node, facts]) if facts is mapping and 'contract' in facts %}
  {% endfor %}

  {% for node, facts in resources %}
    {% set its = 'the YAML of ' ~ facts.contract ~ ' was generated ' %}
    {% set where = '' if node.package_name == project_name else ' in the package ' ~ node.package_name %}
    {% if facts.get('yaml_format', 0) > format %}
      {% do accord.refuse('start_run', its ~ 'by a newer Accord than the installed package. Nothing was built.'
        ~ ' Give the package in packages.yml the version of `accord --version`, and run `dbt deps`.') %}
    {% elif facts.get('yaml_format') != format %}
      {% do accord.refuse('start_run', its ~ 'by an older Accord than the installed package. Nothing was built.'
        ~ ' Upgrade the `accord` command to the same version, and run `accord generate`' ~ where ~ '.') %}
    {% elif node.resource_type == 'model' and not dbt_version.startswith('1.') and not facts.get('dbt_v2') %}
      {% set has_constraints = node.config.materialized == 'incremental' and accord.dialect().transaction_id
        and (node.config.get('contract') or {}).get('enforced') %}
      {% set danger = 'a version could lose its tests, or its table to the latest version'
        if node.get('version') is not none
        else 'a broken constraint would lose old rows. Its next build needs --full-refresh' if has_constraints
        else 'its last hook would be sent as SQL' if '{"sql": "{{ accord.' in accord.node_hooks(node) | join %}
      {% if danger %}
        {% do accord.refuse('start_run', 'the YAML of ' ~ node.name ~ ' was generated for dbt 1. On dbt v2, '
          ~ danger ~ '. Nothing was built. Run `accord generate`, with `dbt_v2: true` in accord.yml.') %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% for node, facts in resources if flags.WHICH != 'test' %}
    {# `generate` refuses a model that reads the unfiltered rows, but such a model may have been added since. #}
    {% for other in (graph.nodes.values() if facts['quarantine'] else [])
        if other['resource_type'] in ('model', 'snapshot') and node.unique_id in other.depends_on.nodes %}
      {% if other.name not in facts.quarantine.readers and 'accord.split_rows(' not in accord.node_hooks(other) | join
          and (other.unique_id in selected or other.config.materialized == 'ephemeral') %}
        {% do accord.refuse('start_run', other.name ~ ' would read the rejected rows of ' ~ facts.contract ~ ' too.'
          ~ ' Nothing was built. Read ' ~ facts.quarantine.valid ~ ' instead, or list the model under'
          ~ ' `enforcement.unfiltered_readers` and run `accord generate`.') %}
      {% endif %}
    {% endfor %}

    {#
      dbt may drop a view along with its parent's old table. `block` must be able to restore the view, so its definition
      is saved now.
    #}
    {% if node.config.get('materialized') == 'view' and accord.dialect().view_sql
        and node.unique_id in selected and 'accord.audit(' in accord.node_hooks(node) | join %}
      {% set query = accord.dialect_sql(
        'view_sql', schema=accord.text_literal(node.schema), table=accord.text_literal(node.alias)
      ) %}
      {% for row in run_query(query).rows %}
        {% do accord.remember('old_views', node.unique_id, {'query': query, 'definition': row[0]}) %}
      {% endfor %}
    {% endif %}
  {% endfor %}

  {% do accord.refuse_without_tests(resources, selected) if flags.WHICH in ('build', 'test', 'retry') %}
  {% do accord.store().apart.update(accord.tests_apart()) if resources %}
  {% do accord.record_start(selected) if resources %}

  {#
    Tests that start at the same time would each count a source's old rows. If the source is a plain table, they are
    counted once, here.
  #}
  {% for node, facts in resources if node.resource_type == 'source' and facts['new_rows'] %}
    {% set tests = accord.generated_tests(node.unique_id) | selectattr('unique_id', 'in', selected_resources) | list %}
    {% set resource = accord.describe_node(node) %}
    {% if tests | length > 1 and flags.WHICH in ('build', 'test') and not accord.partial_build()
        and accord.recorded_marks(resource) %}
      {% set table = accord.relation_of(node, if_table=true) %}
      {% set state = accord.new_rows_state(resource, accord.scope(node, table)) if table is not none %}
      {% do accord.remember('warehouse_answers', 'the new rows of ' ~ node.unique_id, state) if state %}
    {% endif %}
  {% endfor %}
  {{ return('') }}
{% endmacro %}


{#
  Records in the history that the selected relations are about to be built or checked, because a run that is killed
  records nothing later. Until `finish_run` adds this run's results, the relations' earlier results do not count.
#}
{% macro record_start(selected) %}
  {% set table, reasons = accord.own_table('accord_history'), {} %}
  {% set kinds = {'test': [], 'run': ['model'], 'seed': ['seed'], 'snapshot': ['snapshot']} %}
  {% set apart = accord.store().apart %}
  {% for id in selected if table.is_on and id in graph.nodes and id not in apart %}
    {% set node = graph.nodes[id] %}
    {% if node['resource_type'] in kinds.get(flags.WHICH, ['model', 'seed', 'snapshot']) %}
      {% do reasons.update({id: 'build-started'}) if node.config.get('materialized') != 'ephemeral' %}
    {% elif node['resource_type'] == 'test' and 'accord' in node['tags'] and not kinds.get(flags.WHICH) %}
      {% set tested = node['attached_node'] or (accord.tested_node(node) or node).unique_id %}
      {% do reasons.setdefault(tested, 'check-started') %}
    {% endif %}
  {% endfor %}

  {% set rows, now = [], accord.utc_now() %}
  {% for id, reason in reasons.items() %}
    {% set node = graph.nodes.get(id) or graph.sources[id] %}
    {% set resource = dict(accord.describe_node(node), node=node) %}
    {% set is_built = reason == 'build-started' %}
    {% set matters = resource.contract or (is_built and id in accord.upstream_of_contracts()) %}
    {% if matters and (is_built or not accord.is_deferred(node)) %}
      {% set start = {'rule_id': 'run', 'status': 'started', 'reason': reason, 'group_key': 'run'} %}
      {# A start is not a result. Its row names no contract, so that a query for a contract's results skips it. #}
      {% do rows.extend(accord.history_rows(dict(resource, contract=none, contract_version=none), [start], now)) %}
      {% do accord.store().started.update({id: dict(resource, is_to_be_built=is_built)}) %}
    {% endif %}
  {% endfor %}
  {% if rows and (not accord.partial_build() or accord.stored_rows(table)) %}
    {% do accord.append_rows(table, rows) %}
  {% else %}
    {% do accord.store().started.clear() %}
  {% endif %}
{% endmacro %}
