{# The Jinja of a node's hooks. dbt 1 lists them under keys with a hyphen. On v2 a lone hook has no list. #}
{% macro node_hooks(node) %}
  {% set found = [] %}
  {% for key in ('pre-hook', 'post-hook', 'pre_hook', 'post_hook') if node.config.get(key) %}
    {% set hooks = node.config[key] %}
    {% for hook in ([hooks] if hooks is string or hooks is mapping else hooks) %}
      {% do found.append(hook if hook is string else hook.get('sql') or '') %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The name of the Accord macro that a hook starts by calling, or none. Under a version, dbt v2 sees it wrapped. #}
{% macro hook_call(hook) %}
  {% set wrapping = '(?:[{]% set hook %[}][{]% raw %[}])?' %}
  {% set found = modules.re.match('\\s*' ~ wrapping ~ '[{][{]-?\\s*accord[.]([a-z_]+)[(]', hook) %}
  {{ return(found.group(1) if found else none) }}
{% endmacro %}
