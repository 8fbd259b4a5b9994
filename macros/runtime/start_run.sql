{# The on-run-start hook, on dbt v2. It stops a run whose YAML keeps its promises only on dbt 1. #}
{% macro start_run() %}
  {% for node in (graph.nodes.values() if accord.is_checking() else []) if node.resource_type == 'model' %}
    {% set facts = (node.config.get('meta') or {}).get('accord') or {} %}
    {% set dangers = [] %}
    {# Older YAML has `block` as a post-hook alone, and hides some hooks from dbt 1's first rendering. #}
    {% for hook in accord.node_hooks(node)
        if accord.hook_call(hook) == 'block' or modules.re.match('[{]% raw %[}][{][{] accord[.]', hook) %}
      {% do dangers.append("its hook can't keep bad rows from readers") %}
    {% endfor %}
    {% if facts.get('contract') and not facts.get('dbt_v2') %}
      {% set has_constraints = node.config.materialized == 'incremental' and accord.dialect('undoes_builds')
        and (node.config.get('contract') or {}).get('enforced') %}
      {% if node.get('version') is not none %}
        {% do dangers.append('a version could lose its tests, or its table to the latest version') %}
      {% elif has_constraints %}
        {% do dangers.append('a broken constraint would lose old rows. Its next build needs --full-refresh') %}
      {% endif %}
    {% endif %}
    {% if dangers %}
      {% do accord.refuse('start_run', 'the YAML of ' ~ node.name ~ ' was generated for dbt 1. On dbt v2, '
        ~ dangers[0] ~ '. Nothing was built. Run `accord generate`, with `dbt_v2: true` in accord.yml.') %}
    {% endif %}
  {% endfor %}
  {{ return('') }}
{% endmacro %}
