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


{#
  The name of the Accord macro that a hook starts by calling, `ref` if it only names parents, or none. Under a
  version, dbt v2 sees it wrapped.
#}
{% macro hook_call(hook) %}
  {% set wrapping = '(?:[{]% set hook %[}][{]% raw %[}])?' %}
  {% set parents = '(?:[{]% do (?:ref|source)[(][^%]*[)] %[}]\\s*)+(?:[{]# accord #[}]|$)' %}
  {% set found = modules.re.match('\\s*' ~ wrapping ~ '(?:[{][{]-?\\s*accord[.]([a-z_]+)[(]|' ~ parents ~ ')', hook) %}
  {{ return((found.group(1) or 'ref') if found else none) }}
{% endmacro %}


{#
  Of `pre_hooks` or `post_hooks`, the user's: those that run `before` and `after` Accord's hook that calls `name`,
  and those `outside` the transaction.
#}
{% macro hooks_around(hooks, name) %}
  {% set around = {'before': [], 'after': [], 'outside': []} %}
  {% set place = namespace(side='before') %}
  {% for hook in hooks if hook.sql | trim %}
    {% set call = accord.hook_call(hook.sql) %}
    {% if call is none %}
      {% do around[place.side if hook.transaction else 'outside'].append(hook.sql) %}
    {% elif call == name and hook.transaction %}
      {% set place.side = 'after' %}
    {% endif %}
  {% endfor %}
  {{ return(around) }}
{% endmacro %}


{# If so, nothing is known of when the running model's hooks run. #}
{% macro has_own_materialization() %}
  {% set own, kind = context.get(project_name) or {}, 'materialization_' ~ config.get('materialized') ~ '_' %}
  {{ return(kind ~ adapter.type() in own or kind ~ 'default' in own) }}
{% endmacro %}


{#
  True unless each statement of the user's hooks plainly leaves the rows of the node's table alone. The node is the
  running one by default. With `deletes=false`, taking rows out does not count.
#}
{% macro could_change_rows(hooks, node=none, deletes=true) %}
  {% if not hooks %}
    {{ return(false) }}
  {% endif %}
  {% set qualifiers = '(?:(?:[{][{][^}]*[}][}]|[\\w"`])+[.])*' %}
  {% set own_name = accord.regex_for((node or model).get('alias') or '') %}
  {% set other_table = qualifiers ~ '["`]?(?!' ~ own_name ~ '\\b)\\w+["`]?[\\s(]' %}
  {% set harmless = [
    '$', '(?:grant|revoke|comment|analy[sz]e|vacuum|optimize|begin\\s*$|commit|create +(?:unique +)?index)\\b',
    '(?:insert\\s+into|update|delete\\s+from|create\\s+table\\s+if\\s+not\\s+exists)\\s+' ~ other_table,
  ] + ([] if deletes else ['delete\\s+from\\b']) %}
  {% set calling = '[{][{%][^}]*\\b(?!var\\b|env_var\\b|ref\\b|source\\b)\\w+[(]' %}
  {% for hook in hooks if accord.hook_call(hook) is none %}
    {% for part in modules.re.sub('[{]%-? *(?:if is_incremental[(][)]|endif) *-?%[}]', ';', hook).split(';')
        if not modules.re.match('(?i)\\s*(?:' ~ harmless | join('|') ~ ')', part) or modules.re.search(calling, part) %}
      {{ return(true) }}
    {% endfor %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
