{#
  Finds dbt config that keeps a contract from being checked. `generate` overrides what it finds in dbt_project.yml, but
  config can be added later, or come from a macro. Returns a sentence for each such test or model, by its id.
#}
{% macro weakened_nodes(tests, models) %}
  {% set neutral = {
    'where': ['1=1'], 'fail_calc': ['count(*)', 'coalesce(sum(offending),0)'], 'warn_if': ['!=0'],
    'error_if': ['!=0', '>0andmax(stops)=1', '>0andmax(accord_stops)=1'],
  } %}
  {% set found = {} %}
  {% for test in tests if 'accord' in test['tags'] and test['name'].startswith('accord_') %}
    {% set settings = test['config'] %}
    {% set keys = ['limit'] if settings['limit'] == 0 else [] %}
    {% for key in neutral if settings[key] and settings[key] | lower | replace(' ', '') not in neutral[key] %}
      {% do keys.append(key) %}
    {% endfor %}
    {% if keys %}
      {% do found.update({test.unique_id: 'the config `' ~ keys[0] ~ '` weakens the test ' ~ test.name}) %}
    {% endif %}
  {% endfor %}

  {# Without dbt's model contract, only the schema test checks a model's columns. #}
  {% for node in models if not ((node.config.get('contract') or {}).get('enforced')
      and node.config.materialized in ('table', 'view', 'incremental')) %}
    {% set checks = [] %}
    {% for test in accord.generated_tests(node.unique_id) %}
      {% do checks.extend(accord.entries_of(test) | map(attribute='test') | list) %}
    {% endfor %}
    {% if 'schema' not in checks %}
      {% do found.update({node.unique_id: 'the config of ' ~ node.name ~ " switches off dbt's model contract"}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{#
  Stops a run that builds or reads a relation whose tests have been switched off. `resources` pairs each node with the
  facts that `generate` wrote: `tests` is the number of its tests, `tests_off` how many of them each target switches
  off, and `reads` the other relations that they read. dbt drops a test when such a relation is disabled.
#}
{% macro refuse_without_tests(resources, selected) %}
  {% set lacking, own_tests = [], {} %}
  {% for test in (graph.nodes.values() if resources | map('last') | selectattr('own_tests') | list else [])
      if test['test_metadata'] and test.config.enabled
      and not ('accord' in test['tags'] and test['name'].startswith('accord_')) %}
    {% do own_tests.setdefault((accord.tested_node(test) or test).unique_id, []).append(accord.test_signature(test)) %}
  {% endfor %}
  {# A project may switch off the tests that an installed package has for itself. #}
  {% set expected = [] %}
  {% for node, facts in resources if facts['tests'] and node.package_name == project_name %}
    {% do expected.append([node, facts]) %}
  {% endfor %}
  {% if accord_package_tests is defined %}
    {% for id, facts in accord_package_tests().items() if id in graph.nodes or id in graph.sources %}
      {% do expected.append([graph.nodes.get(id) or graph.sources[id], facts]) %}
    {% endfor %}
  {% endif %}
  {% for node, facts in expected %}
    {% set own = (facts['own_tests'] or {}) | list | select('in', own_tests.get(node.unique_id, [])) | list %}
    {% set dropped = (facts['reads'] or []) | reject('in', graph.nodes) | reject('in', graph.sources) | list %}
    {% set off = (facts['tests_off'] or {}).get(target.name) or 0 %}
    {# dbt 1 leaves a test in the graph, but disabled, if it can't find a model that the test reads. #}
    {% set generated = accord.generated_tests(node.unique_id) | selectattr('config.enabled') | list %}
    {% if (generated + own + dropped) | length < facts.tests - off
        and accord.without_excluded([{'name': 'any', 'tags': ['accord']}], node) %}
      {% do lacking.append([node.unique_id, facts.contract]) %}
    {% endif %}
  {% endfor %}

  {% set touched, unchecked = {}, [] %}
  {% for id in (selected if lacking else []) if id in graph.nodes %}
    {% for other in [id] + (graph.nodes[id].depends_on.get('nodes') or []) | list %}
      {% do touched.update({other: true}) %}
    {% endfor %}
  {% endfor %}
  {# A relation without tests is not selected by `dbt test`. #}
  {% set is_narrowed = invocation_args_dict.get('select') or invocation_args_dict.get('selector') %}
  {% for id, contract in lacking if id in touched or not is_narrowed %}
    {% do unchecked.append(contract) %}
  {% endfor %}
  {% if unchecked %}
    {% do accord.refuse('start_run', 'these contracts were not checked, since tests of theirs are switched off or'
      ~ ' gone: ' ~ unchecked[:10] | join(', ') ~ (' and others' if unchecked[10:] else '') ~ '. Nothing was built.'
      ~ ' Run `accord generate`. To leave the checks out of a run, give `--exclude tag:accord`.') %}
  {% endif %}
{% endmacro %}
