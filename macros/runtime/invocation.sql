{# What kind of dbt run this is, and which resource a test belongs to. #}

{% macro is_checking() %}
  {{ return(execute and flags.WHICH in ('build', 'test', 'retry', 'run', 'seed', 'snapshot')) }}
{% endmacro %}


{# Not under `compile` or `docs generate`, which must work before anything is built. #}
{% macro can_query_ahead() %}
  {% set asks = flags.WHICH in ('run-operation', 'show') and invocation_args_dict.get('introspect', true) is not false %}
  {{ return(accord.is_checking() or (execute and asks)) }}
{% endmacro %}


{# Under --empty and --sample the relations hold only part of their rows. #}
{% macro partial_build() %}
  {% if invocation_args_dict.get('empty') %}
    {{ return('empty') }}
  {% endif %}
  {{ return('sample' if invocation_args_dict.get('sample') else none) }}
{% endmacro %}


{# The graph's node for the relation under a test, by default the running one. In a hook, the model's. #}
{% macro tested_node(test=none) %}
  {% set test = test or model %}
  {% if test.resource_type != 'test' or test.get('attached_node') %}
    {{ return(graph.nodes[test.get('attached_node') or test.unique_id]) }}
  {% endif %}
  {% for id in test.depends_on.nodes if id in graph.sources %}
    {% set node = graph.sources[id] %}
    {% if "source('" ~ node.source_name ~ "', '" ~ node.name ~ "')" in test.test_metadata.kwargs.get('model', '') %}
      {{ return(node) }}
    {% endif %}
  {% endfor %}
  {# A test on a snapshot or model of another package is attached to nothing. #}
  {{ return(graph.nodes.get(test.depends_on.nodes | last | default(none), {})) }}
{% endmacro %}


{# Keeps a value on a node for the rest of the run, and returns the first one kept. Only dbt 1's graph allows it. #}
{% macro remember(node, key, value) %}
  {{ return(node.setdefault(key, value) if dbt_version.startswith('1.') else value) }}
{% endmacro %}


{# dbt adds an ephemeral model's SQL only after a test is rendered, so such a test cannot query ahead. #}
{% macro reads_ephemeral() %}
  {% for id in model.depends_on.get('nodes', []) if model.resource_type == 'test' and id in graph.nodes and graph.nodes[id].config.materialized == 'ephemeral' %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# How a resource is named in the history and in messages. #}
{% macro describe_node(node) %}
  {% set contract = (node.config.get('meta') or {}).get('accord') or (node.get('meta') or {}).get('accord') or {} %}
  {% set name = node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name %}
  {% set suffix = '.v' ~ node.version if node.get('version') is not none else '' %}
  {{ return({
    'node': node,
    'node_id': node.unique_id,
    'own_tests': contract.get('own_tests'),
    'relation_name': node.get('schema') ~ '.' ~ (node.get('alias') or node.get('identifier')),
    'contract': contract.get('contract'),
    'contract_version': contract.get('version'),
    'label': (contract.get('contract') or name) ~ suffix,
    'names': [name, name ~ suffix, contract.get('contract'), contract.get('contract') ~ suffix if contract else name],
  }) }}
{% endmacro %}
