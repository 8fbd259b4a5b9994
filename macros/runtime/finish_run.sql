{# The on-run-end hook. One thread writes all results, so tests never race to create the history. #}
{% macro finish_run(results) %}
  {% if not accord.is_checking() or not results %}
    {{ return('') }}
  {% endif %}

  {% set resources, by_resource, lost = {}, {}, [] %}
  {% for outcome in results if outcome.node.resource_type in ('test', 'model', 'seed', 'snapshot') %}
    {% set node = graph.nodes[outcome.node.unique_id] %}
    {% set is_test = node.resource_type == 'test' %}
    {% set called = node.get('test_metadata') %}
    {% set tested = (graph.nodes.get(node.get('attached_node')) or accord.tested_node(node)) if called else node %}
    {# dbt v2 lists an ephemeral model as skipped. #}
    {% if tested and (called or not is_test) and node.config.get('materialized') != 'ephemeral' %}
      {% if tested.unique_id not in resources %}
        {% do resources.update({tested.unique_id: accord.describe_node(tested)}) %}
      {% endif %}
      {% set resource = resources[tested.unique_id] %}
      {% if resource.contract or (called and called.get('namespace') == 'accord') %}
        {% set found = accord.test_results(outcome, node, resource) if is_test
          else accord.build_results(outcome, node) %}
        {% do lost.extend([node] if found is none else []) %}
        {% do by_resource.setdefault(tested.unique_id, []).extend(found or []) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% if lost %}
    {% do accord.refuse_without_store() %}
  {% endif %}

  {% set rows = [] %}
  {% set now = accord.utc_now() if by_resource else none %}
  {% for id, found in by_resource.items() %}
    {% set resource = resources[id] %}
    {% set is_blocked = accord.recall('stopped_builds', id) is not none %}
    {% for result in found | selectattr('is_news') | selectattr('group_key', 'none') %}
      {# The model's error has told of the rules that blocked it. #}
      {% if not (is_blocked and result.status == 'fail') %}
        {% do log('accord: ' ~ accord.result_sentence(resource, result), info=true) %}
      {% endif %}
    {% endfor %}
    {# Without a contract, only baselines and monitored rules are worth a table in the user's warehouse. #}
    {% if resource.contract or found | selectattr('series') | list or 'monitor' in found | map(attribute='severity') %}
      {% do rows.extend(accord.history_rows(resource, found, now)) %}
    {% endif %}
  {% endfor %}
  {% if rows and accord.history_is_on() and not accord.partial_build() %}
    {% do accord.append_rows(accord.own_table('accord_history'), rows) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
