{# What kind of dbt run this is, and which resource a node is about. #}

{% macro is_checking() %}
  {{ return(execute and flags.WHICH in ('build', 'test', 'retry', 'run', 'seed', 'snapshot')) }}
{% endmacro %}


{#
  Whether a macro may run queries while it is rendered. It may not under `compile` or `docs generate`, which must work
  before anything is built.
#}
{% macro can_query_ahead() %}
  {% set asks = flags.WHICH in ('run-operation', 'show') and invocation_args_dict.get('introspect') is not false %}
  {{ return(accord.is_checking() or (execute and asks)) }}
{% endmacro %}


{# 'empty' or 'sample' under the flag of that name, when relations hold only part of their rows. Otherwise none. #}
{% macro partial_build() %}
  {% if invocation_args_dict.get('empty') %}
    {{ return('empty') }}
  {% endif %}
  {% set is_sampled = invocation_args_dict.get('sample') %}
  {% if not dbt_version.startswith('1.') %}
    {# dbt v2 leaves --sample out of `invocation_args_dict`. #}
    {% set flag = modules.re.search(' --(sample|sampled|with-sample)[ =]', invocation_args_dict.invocation_command) %}
    {% set is_sampled = is_sampled or flag or env_var('DBT_SAMPLE', '') or env_var('DBT_ENGINE_SAMPLE', '') %}
  {% endif %}
  {{ return('sample' if is_sampled else none) }}
{% endmacro %}


{# Whether --defer makes the node's tests read another target's relation. Their results then don't count here. #}
{% macro is_deferred(node) %}
  {% if not invocation_args_dict.get('defer') or node.resource_type == 'source' %}
    {{ return(false) }}
  {% elif node.unique_id in selected_resources and flags.WHICH != 'test' %}
    {{ return(false) }}
  {% endif %}
  {{ return(invocation_args_dict.get('favor_state') or accord.relation_of(node) is none) }}
{% endmacro %}


{# The running test, model or operation. On dbt v2, an operation has no `model`. #}
{% macro running_node() %}
  {{ return(model if model is defined else {'unique_id': 'operation', 'resource_type': 'operation'}) }}
{% endmacro %}


{# The graph's node for the relation under a test, or for the model whose hook is running. #}
{% macro tested_node(node) %}
  {% if node.resource_type != 'test' or node.get('attached_node') %}
    {{ return(graph.nodes[node.get('attached_node') or node.unique_id]) }}
  {% endif %}
  {% set outside = (node.config.get('meta') or {}).get('accord_scan') %}
  {% if outside %}
    {{ return(graph.nodes.get(outside.node_id) or graph.sources[outside.node_id]) }}
  {% endif %}
  {# A test on a source is attached to nothing, and only its `model` argument tells which parent is its own. #}
  {% set tested = (node.get('test_metadata') or {}).get('kwargs', {}).get('model', '') %}
  {% for id in node.depends_on.nodes if id in graph.sources %}
    {% set source = graph.sources[id] %}
    {% if "source('" ~ source.source_name ~ "', '" ~ source.name ~ "')" in tested %}
      {{ return(source) }}
    {% endif %}
  {% endfor %}
  {% set last_parent = node.depends_on.nodes | last | default('') %}
  {{ return(graph.nodes.get(last_parent) or graph.sources.get(last_parent)) }}
{% endmacro %}


{#
  Whether the running test reads an ephemeral model. Such a test can't run queries while it is rendered, because dbt
  adds the ephemeral model's SQL only afterwards.
#}
{% macro reads_ephemeral() %}
  {% set node = accord.running_node() %}
  {% for id in (node.depends_on.get('nodes', []) if node.resource_type == 'test' else []) %}
    {% if id in graph.nodes and graph.nodes[id].config.materialized == 'ephemeral' %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# How a resource is named in the history and in messages. #}
{% macro describe_node(node) %}
  {% set contract = (node.config.get('meta') or {}).get('accord') or (node.get('meta') or {}).get('accord') or {} %}
  {# An installed package's resource can't be given `meta`, so its tests carry the facts about its contract. #}
  {% set tests = accord.generated_tests(node.unique_id) if node.package_name != project_name else [] %}
  {% set outside = (tests[0].config.meta.get('accord_scan') or {}).get('facts') if tests else none %}
  {% set contract = outside or contract %}
  {% set name = node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name %}
  {% set suffix = '.v' ~ node.version if node.get('version') is not none else '' %}
  {% set label = (contract.get('contract') or name) ~ suffix %}
  {# Several targets may share a history in another database, and differ only in their own database's name. #}
  {% set is_away = (var('accord_database', none) or target.get('database')) | lower != target.get('database') | lower %}
  {% set place = target.database ~ '.' if is_away else '' %}
  {#
    All targets read the same source. If a target changes the source's rules, its results are kept under another name,
    so that they don't count for the other targets.
  #}
  {% set apart = 'on ' ~ target.name ~ ': ' if target.name in (contract.get('apart_on') or []) else '' %}
  {{ return({
    'node_id': node.unique_id,
    'target_schema': place ~ target.schema,
    'relation_name': apart ~ place ~ node.get('schema') ~ '.' ~ (node.get('alias') or node.get('identifier')),
    'contract': contract.get('contract'),
    'contract_version': contract.get('version'),
    'own_tests': contract.get('own_tests'),
    'build': {'name': 'build', 'check': 'build', 'severity': 'error', 'entry': {'fingerprint': contract.get('build')}},
    'new_rows': contract.get('new_rows'),
    'stamp': contract.get('stamp'),
    'is_outside': outside is mapping,
    'label': label,
    'names': [name, name ~ suffix, contract.get('contract'), label],
  }) }}
{% endmacro %}
