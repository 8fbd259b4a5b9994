{# Models without a contract can still starve or change one that has it, so their builds are recorded too. #}

{# `outcomes` are dbt's results for models, seeds and snapshots without a contract. Returns rows for the history. #}
{% macro upstream_rows(outcomes) %}
  {% set upstream, rows = accord.upstream_of_contracts() if outcomes else {}, [] %}
  {% for outcome in outcomes if outcome.node.unique_id in upstream and outcome.status | lower != 'skipped' %}
    {% set status, message = ['pass', 'built'] if outcome.status | lower == 'success'
      else ['error', 'the build failed'] %}
    {% set resource = accord.describe_node(graph.nodes[outcome.node.unique_id]) %}
    {% set result = accord.result('build', 'build', status, message, severity='error', breached=false) %}
    {% do rows.extend(accord.history_rows(resource, [result], accord.utc_now())) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{# A mapping whose keys are the ids of all that a model or a snapshot with a contract rests on. #}
{% macro upstream_of_contracts() %}
  {% set found, waiting = {}, [] %}
  {% set nodes = graph.nodes.values() | selectattr('resource_type', 'in', ('model', 'snapshot')) | list %}
  {% set outside = accord.outside_contracts()
    if nodes | rejectattr('package_name', 'eq', project_name) | list else {} %}
  {% for node in nodes %}
    {% do waiting.append(node) if (node.config.get('meta') or {}).get('accord') or node.unique_id in outside %}
  {% endfor %}
  {# Jinja has no `while`. A node waits twice at most: as a contract's, and as a parent. #}
  {% for _ in range(2 * nodes | length if waiting else 0) %}
    {% for id in (waiting.pop().depends_on.nodes if waiting else []) if id in graph.nodes and id not in found %}
      {% do found.update({id: true}) %}
      {% do waiting.append(graph.nodes[id]) if graph.nodes[id].resource_type != 'seed' %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
