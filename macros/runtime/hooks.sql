{# The Jinja of a node's hooks. dbt 1 spells the keys with a hyphen. dbt v2 does not put a single hook in a list. #}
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
  The name of the Accord macro that a hook starts by calling, `ref` for a hook that only declares parents, or none for a
  user's hook. On dbt v2, the hook of a versioned model is wrapped in a `set` and a `raw` block.
#}
{% macro hook_call(hook) %}
  {% set wrapping = '(?:[{]% set hook %[}][{]% raw %[}])?' %}
  {% set parents = '(?:[{]% do (?:ref|source)[(][^%]*[)] %[}]\\s*)+(?:[{]# accord #[}]|$)' %}
  {% set found = modules.re.match('\\s*' ~ wrapping ~ '(?:[{][{]-?\\s*accord[.]([a-z_]+)[(]|' ~ parents ~ ')', hook) %}
  {{ return((found.group(1) or 'ref') if found else none) }}
{% endmacro %}


{#
  Sorts the user's hooks among `pre_hooks` or `post_hooks` into three lists: `before` and `after` the Accord hook that
  calls `name`, and `outside` the transaction.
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


{# Whether the project defines the running model's materialization itself. If so, its hooks may run at any time. #}
{% macro has_own_materialization() %}
  {% set own, kind = context.get(project_name) or {}, 'materialization_' ~ config.get('materialized') ~ '_' %}
  {{ return(kind ~ adapter.type() in own or kind ~ 'default' in own) }}
{% endmacro %}


{#
  Whether the user's hooks could change the rows of a node's table. True unless every statement is plainly harmless, as
  a grant is. `node` defaults to the running node. With `deletes=false`, deleting rows counts as harmless.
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
