{# A model without a contract can empty or change a contracted model downstream, so its builds are recorded too. #}


{# A mapping whose keys are the ids of all nodes upstream of a contracted model, a contracted snapshot or a rule. #}
{% macro upstream_of_contracts() %}
  {% if 'upstream' in accord.store().run %}
    {{ return(accord.store().run.upstream) }}
  {% endif %}
  {% set found, waiting = {}, [] %}
  {% set nodes = graph.nodes.values() | selectattr('resource_type', 'in', ('model', 'snapshot')) | list %}
  {% for node in nodes %}
    {% do waiting.append(node) if (node.config.get('meta') or {}).get('accord')
      or (node.package_name != project_name and accord.generated_tests(node.unique_id)) %}
  {% endfor %}
  {% for test in graph.nodes.values() if test['resource_type'] == 'test' and test['depends_on']['nodes'] | length > 1 %}
    {% do waiting.append(test) if 'accord' in test.tags or (accord.tested_node(test) or {}).get('meta', {})['accord'] %}
  {% endfor %}
  {# Jinja has no `while`. This range is long enough, since each node is added again at most once, as a parent. #}
  {% for _ in range(waiting | length + nodes | length if waiting else 0) %}
    {% for id in (waiting.pop().depends_on.nodes if waiting else []) if id in graph.nodes and id not in found %}
      {% do found.update({id: true}) %}
      {% do waiting.append(graph.nodes[id]) if graph.nodes[id].resource_type != 'seed' %}
    {% endfor %}
  {% endfor %}
  {{ return(accord.remember('run', 'upstream', found)) }}
{% endmacro %}
