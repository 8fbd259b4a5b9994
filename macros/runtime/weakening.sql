{#
  dbt config that keeps a contract from being checked. `generate` overrides what it finds in dbt_project.yml,
  but config can be added later, or come from a macro. Returns a sentence for each such test or model, by its id.
#}
{% macro weakened_nodes(tests, models) %}
  {% set neutral = {
    'where': ['1=1'], 'fail_calc': ['count(*)'], 'warn_if': ['!=0'], 'error_if': ['!=0', '>0andmax(stops)=1'],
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
