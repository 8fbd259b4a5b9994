{# The on-run-start hook, on dbt v2. It stops a run that would replace good rows because its YAML is out of date. #}
{% macro start_run() %}
  {% for id in (selected_resources if accord.is_checking() and flags.WHICH != 'test' else []) if id in graph.nodes %}
    {% set node = graph.nodes[id] %}
    {# Format 1 wrote `block` as a post-hook, and hid hooks under a version from dbt 1's first rendering. #}
    {% for hook in accord.node_hooks(node)
        if accord.hook_call(hook) == 'block' or modules.re.match('[{]% raw %[}][{][{] accord[.]', hook) %}
      {% do accord.refuse('start_run', 'on dbt v2, the hook that was generated for ' ~ node.name
        ~ " can't keep bad rows from readers. Nothing was built. Run `accord generate`.") %}
    {% endfor %}

    {% set pointer = node.config.get('latest_version_pointer') or {} %}
    {% set is_latest = node.get('version') is not none and node.version | string == node.latest_version | string %}
    {% if is_latest and pointer.get('enabled') is not false %}
      {% for other in graph.nodes.values() if other.name == node.name and other.unique_id != id %}
        {% if other.alias == (pointer.get('alias') or node.name) and accord.describe_node(other).contract %}
          {% do accord.refuse('start_run', 'dbt v2 would replace ' ~ other.alias ~ ', which holds version '
            ~ other.version ~ ', with a view of the latest version. Nothing was built.'
            ~ ' Put `dbt_v2: true` in accord.yml, and run `accord generate`.') %}
        {% endif %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return('') }}
{% endmacro %}
