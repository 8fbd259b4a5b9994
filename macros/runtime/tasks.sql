{#
  An orchestrator may run one project as many tasks, each a separate dbt run for one relation. dbt selects a test that
  reads two relations in the tasks of both, even when only one of the two is up to date.
#}

{#
  The selected tests that must not fail this run, because the run covers only some of the relations that they read. Each
  test's id maps to one of these:

  idle   The test is not checked, since a relation that it reads is missing, or is yet to be rebuilt.
  quiet  The result is recorded, but fails nothing, since the rule belongs to a relation outside this run.
#}
{% macro tests_apart() %}
  {% set apart, given = {}, invocation_args_dict %}
  {#
    A relation that is deferred to another target counts as up to date. dbt v2 sets `defer` even when there is no state
    to defer to, so the state is looked for too.
  #}
  {% set has_state = given.get('state') or given.get('defer_state') or '--state' in given['invocation_command'] %}
  {% for id in (selected_resources if given.get('select') and flags.WHICH in ('build', 'test') else [])
      if id.startswith('test.') and graph.nodes[id]['depends_on']['nodes'] | length > 1 %}
    {% set test, inside, outside = graph.nodes[id], [], [] %}
    {% set is_generated = 'accord' in test.tags and test.name.startswith('accord_') %}
    {% for parent in test.depends_on.nodes if is_generated and (parent in graph.nodes or parent in graph.sources) %}
      {% set node = graph.nodes.get(parent) or graph.sources[parent] %}
      {% set is_current = accord.is_selected(node) or (has_state and accord.is_deferred(node)) %}
      {% do (inside if is_current else outside).append(node) %}
    {% endfor %}

    {% set own = accord.tested_node(test) if is_generated else test %}
    {# Dagster would show a test that did not run as a passed check of this asset. #}
    {% set asset = ((test.config.meta.get('dagster') or {}).get('ref') or own).name %}
    {% set is_check = env_var('DAGSTER_DBT_CLI', '') and asset in inside | map(attribute='name') | list %}
    {% if inside and outside and not is_check and not accord.is_selected(test) %}
      {% set covered, late = inside | map(attribute='unique_id') | list, [] %}
      {# A source's task runs before the model's task, so the model still holds the last run's rows. #}
      {% set comes_first = accord.is_one_task() and own.resource_type == 'source' and covered == [own.unique_id] %}
      {% for node in outside if node.resource_type != 'source' and node.config.materialized != 'ephemeral' %}
        {% set feeds_run = covered | select('in', accord.descendants(node.unique_id)) | list %}
        {% do late.append(node.name) if comes_first or (not feeds_run and accord.is_behind(node, inside, outside)) %}
      {% endfor %}
      {% if late %}
        {% do apart.update({id: 'idle'}) %}
        {% do log('accord: ' ~ test.name ~ ' is not checked until ' ~ late[0] ~ ' is built.', info=true) %}
      {% elif own.unique_id not in covered and not covered | select('in', accord.descendants(own.unique_id)) | list %}
        {% set reads_ephemeral = 'ephemeral' in (inside + outside) | map(attribute='config.materialized') | list %}
        {% do apart.update({id: 'idle' if reads_ephemeral else 'quiet'}) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(apart) }}
{% endmacro %}


{# Whether the user has said that this run is one task of many, which together build the whole project. #}
{% macro is_one_task() %}
  {{ return(var('accord_whole_project', false) | string | lower in ('true', 'yes', 'on', '1')) }}
{% endmacro %}


{#
  Whether the run selects a relation, or selects a test directly and not through a relation that the test reads. dbt
  gives only the final selection, so this macro reads --select too. In doubt, the answer is true.
#}
{% macro is_selected(node) %}
  {% set is_test, given = node.resource_type == 'test', invocation_args_dict.get('select') or '*' %}
  {% if not is_test %}
    {% for test in accord.generated_tests(node.unique_id)
        if test['depends_on']['nodes'] | length == 1 and test['unique_id'] in selected_resources %}
      {{ return(true) }}
    {% endfor %}
    {% if flags.WHICH == 'build' and node.resource_type != 'source' %}
      {{ return(node.unique_id in selected_resources) }}
    {% endif %}
  {% endif %}

  {# A selector such as shop.marts selects a node if it is a prefix of one of these paths. #}
  {% set fqn, is_source = node.fqn | list, node.resource_type == 'source' %}
  {% set paths = [fqn[-2:], fqn[:1] + fqn[-2:]] if is_source else [fqn, fqn[1:], [node.name]] %}
  {% do paths.extend([fqn[-2:], [fqn[-2:] | join('_')]]) if node.get('version') is not none and not is_source %}
  {% for selector in (given if given is string else given | join(' ')).split() %}
    {% set misses = [] %}
    {% for part in selector.split(',') %}
      {% set plain = modules.re.sub('^(?:@|[0-9]*[+])|[+][0-9]*$', '', part) if is_test else part %}
      {% set found = accord.whole_match('(?:(fqn|source|tag|path):)?([A-Za-z0-9_./-]+)', plain) %}
      {% set method, value = (found[1], found[2]) if found else (none, '') %}
      {% if method == 'path' or '/' in value %}
        {% do misses.append(part) if not node.original_file_path.startswith(value.lstrip('./')) %}
      {% elif method == 'tag' %}
        {% do misses.append(part) if value not in node.tags %}
      {% elif value and not value.endswith(('.sql', '.py', '.csv', '.yml')) %}
        {% set steps, named = value.split('.'), [] %}
        {% for path in paths if path[:steps | length] | join('.') == value %}
          {% do named.append(path) %}
        {% endfor %}
        {% do misses.append(part) if not named or (method == 'source') != is_source %}
      {% endif %}
    {% endfor %}
    {% if not misses %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{#
  Whether a relation is missing, or is older than a relation upstream of it. Only the relations that one test reads are
  considered: those `inside` this run and those `outside` it.
#}
{% macro is_behind(node, inside, outside) %}
  {% if accord.relation_of(node) is none %}
    {{ return(true) }}
  {% endif %}
  {% set names = [] %}
  {% for other in inside + outside if node.unique_id in accord.descendants(other.unique_id) %}
    {# A build is about to change what it selects, and a source can change at any time. #}
    {% if other in inside and (flags.WHICH == 'build' or other.resource_type == 'source') %}
      {{ return(true) }}
    {% endif %}
    {% do names.append(accord.text_literal(accord.describe_node(other).relation_name)) %}
  {% endfor %}
  {% if not names %}
    {{ return(false) }}
  {% endif %}

  {% set history = accord.stored_rows(accord.own_table('accord_history')) %}
  {% do names.append(accord.text_literal(accord.describe_node(node).relation_name)) %}
  {% set latest_builds %}
    select node_id
    from (
      select node_id, rank() over (order by written_at desc) as recency
      from {{ history }} history
      where rule_id = 'build' and status = 'pass' and relation_name in ({{ names | join(', ') }})
    ) accord_builds
    where recency = 1
  {% endset %}
  {{ return(not history or node.unique_id not in run_query(latest_builds).rows | map('first') | list) }}
{% endmacro %}


{#
  An orchestrator starts no task downstream of a failed task. This macro gives those models and their tests the outcome
  `skipped`, as a single `dbt build` would.
#}
{% macro skipped_tasks(results) %}
  {% set stopped, outcomes = [], [] %}
  {% for outcome in (results if accord.is_one_task() else [])
      if outcome.status | lower in ('error', 'fail', 'partial success') and outcome.node.unique_id in graph.nodes %}
    {% set node = graph.nodes[outcome.node.unique_id] %}
    {% do stopped.append(node.unique_id) %}
    {% for id in (node.depends_on.nodes if node.resource_type == 'test' else [node.unique_id])
        if node.resource_type != 'test' or accord.is_selected(graph.nodes.get(id) or graph.sources[id]) %}
      {% do stopped.extend(accord.descendants(id) | list) %}
    {% endfor %}
  {% endfor %}

  {% set listed = results | map(attribute='node.unique_id') | list if stopped else [] %}
  {% for id, node in (graph.nodes.items() if stopped else []) if id not in listed %}
    {% set parents = node['depends_on']['nodes'] if node['resource_type'] == 'test' else [id] %}
    {% if parents | select('in', stopped) | list %}
      {% do outcomes.append({'node': node, 'status': 'skipped', 'message': ''}) %}
    {% endif %}
  {% endfor %}
  {{ return(outcomes) }}
{% endmacro %}


{# A mapping whose keys are the ids of the models and snapshots downstream of a resource. #}
{% macro descendants(node_id) %}
  {% set known = accord.store().descendants %}
  {% if node_id in known %}
    {{ return(known[node_id]) }}
  {% elif 'children' not in accord.store().run %}
    {% set children = {} %}
    {% for id, node in graph.nodes.items() if node['resource_type'] in ('model', 'snapshot') %}
      {% for parent in node['depends_on']['nodes'] %}
        {% do children.setdefault(parent, []).append(id) %}
      {% endfor %}
    {% endfor %}
    {% do accord.remember('run', 'children', children) %}
  {% endif %}

  {% set children, found, waiting = accord.store().run.children, {}, [node_id] %}
  {# Jinja has no `while`. This range is long enough, since each node with children is visited at most once. #}
  {% for _ in range(children | length) %}
    {% for id in (children.get(waiting.pop(), []) if waiting else []) if id not in found %}
      {% do found.update({id: true}) %}
      {% do waiting.append(id) if id in children %}
    {% endfor %}
  {% endfor %}
  {{ return(accord.remember('descendants', node_id, found)) }}
{% endmacro %}
