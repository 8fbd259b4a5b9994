{# What kind of dbt run this is, and which resource a test belongs to. #}

{% macro runs_tests() %}
  {{ return(execute and flags.WHICH in ('build', 'test', 'retry')) }}
{% endmacro %}


{# Under --empty and --sample the relations hold only part of their rows. #}
{% macro partial_build() %}
  {% if invocation_args_dict.get('empty') %}
    {{ return('empty') }}
  {% endif %}
  {{ return('sample' if invocation_args_dict.get('sample') else none) }}
{% endmacro %}


{# The graph's node for the relation under the running test. #}
{% macro tested_node() %}
  {% if model.get('attached_node') %}
    {{ return(graph.nodes[model.attached_node]) }}
  {% endif %}
  {% for id in model.depends_on.nodes if id in graph.sources %}
    {% set node = graph.sources[id] %}
    {% if "source('" ~ node.source_name ~ "', '" ~ node.name ~ "')" in model.test_metadata.kwargs.model %}
      {{ return(node) }}
    {% endif %}
  {% endfor %}
  {# A test on a snapshot or model of another package is attached to nothing. #}
  {{ return(graph.nodes[model.depends_on.nodes[-1]]) }}
{% endmacro %}


{# dbt adds an ephemeral model's SQL only after a test is rendered, so such a test cannot query ahead. #}
{% macro reads_ephemeral() %}
  {% for id in model.depends_on.get('nodes', []) if id in graph.nodes and graph.nodes[id].config.materialized == 'ephemeral' %}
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
    'node_id': node.unique_id,
    'relation_name': node.schema ~ '.' ~ (node.get('alias') or node.get('identifier')),
    'contract': contract.get('contract'),
    'contract_version': contract.get('version'),
    'label': (contract.get('contract') or name) ~ suffix,
    'names': [name, name ~ suffix, contract.get('contract'), contract.get('contract') ~ suffix if contract else name],
  }) }}
{% endmacro %}
