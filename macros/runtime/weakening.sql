{#
  dbt config that keeps a contract from being checked. `generate` overrides what it finds in dbt_project.yml,
  but config can be added later, or come from a macro.
#}

{# A sentence for each generated test that its config weakens, by the test's id. #}
{% macro weakened_tests(tests) %}
  {% set neutral = {
    'where': ['1=1'], 'fail_calc': ['count(*)'], 'warn_if': ['!=0'], 'error_if': ['!=0', '>0andmax(stops)=1'],
  } %}
  {% set found = {} %}
  {% for test in tests if test.name.startswith('accord_') and 'accord' in test.tags %}
    {% set keys = ['limit'] if test.config.get('limit') == 0 else [] %}
    {% for key in neutral if test.config.get(key) and test.config[key] | lower | replace(' ', '') not in neutral[key] %}
      {% do keys.append(key) %}
    {% endfor %}
    {% if keys %}
      {% do found.update({test.unique_id: 'the config `' ~ keys[0] ~ '` weakens the test ' ~ test.name}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Likewise for each model with a contract whose columns neither dbt's model contract nor a test checks. #}
{% macro unchecked_models(models) %}
  {% set found = {} %}
  {% for node in models %}
    {% set is_enforced = (node.config.get('contract') or {}).get('enforced') %}
    {% if not (is_enforced and node.config.materialized in ('table', 'view', 'incremental')) %}
      {% do found.update({node.unique_id: "the config of " ~ node.name ~ " switches off dbt's model contract"}) %}
    {% endif %}
  {% endfor %}
  {% for test in (graph.nodes.values() if found else []) if test.get('attached_node') in found %}
    {% set called = test.test_metadata %}
    {% set entries = called.kwargs.get('rules', {}).values() if called.name == 'scan' else [{'test': called.name}] %}
    {% if 'schema' in entries | map(attribute='test') | list %}
      {% do found.pop(test.attached_node) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
