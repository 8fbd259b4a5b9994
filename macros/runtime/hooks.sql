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


{#
  Of `pre_hooks` or `post_hooks`, the user's: those that run `before` and `after` Accord's hook that calls one of
  `names`, and those `outside` the transaction.
#}
{% macro hooks_around(hooks, names) %}
  {% set around = {'before': [], 'after': [], 'outside': []} %}
  {% set place = namespace(side='before') %}
  {% for hook in hooks if hook.sql | trim %}
    {% set call = accord.hook_call(hook.sql) %}
    {% if call in names and hook.transaction %}
      {% set place.side = 'after' %}
    {% elif call is none %}
      {% do around[place.side if hook.transaction else 'outside'].append(hook.sql) %}
    {% endif %}
  {% endfor %}
  {{ return(around) }}
{% endmacro %}


{# If so, nothing is known of when the running model's hooks run. #}
{% macro has_own_materialization() %}
  {% set own, kind = context.get(project_name) or {}, 'materialization_' ~ config.get('materialized') ~ '_' %}
  {{ return(kind ~ adapter.type() in own or kind ~ 'default' in own) }}
{% endmacro %}


{# True unless each statement of the hooks is plainly of a kind that leaves rows alone. #}
{% macro could_change_rows(hooks) %}
  {% set harmless = '(?i)\\s*(?:$|(?:grant|revoke|comment|analy[sz]e|vacuum|commit|create +(?:unique +)?index)\\b)' %}
  {% set calling = '[{][{%][^}]*\\b(?!var\\b|env_var\\b|ref\\b|source\\b)\\w+[(]' %}
  {% for hook in hooks %}
    {% for part in hook.split(';') if not modules.re.match(harmless, part) or modules.re.search(calling, part) %}
      {{ return(true) }}
    {% endfor %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{#
  True if the hooks, or a macro or var that they reach, could end a transaction or need to run outside one. They
  are read and not rendered, since rendering runs their queries. Only dbt 1 shows a macro's text.
#}
{% macro could_commit(hooks) %}
  {% set reached = [] %}
  {% for package, name in modules.re.findall('(?:(\\w+)[.])?(\\w+)\\s*[(]', hooks | join(' ')) %}
    {% for owner in ([package] if package else [project_name, model.package_name]) %}
      {% do reached.append('macro.' ~ owner ~ '.' ~ name) %}
    {% endfor %}
  {% endfor %}
  {% set texts = hooks | list %}
  {% for id in reached %}
    {% set _, package, name = id.split('.') %}
    {% set macros = context.get(package) %}
    {% if package not in ('dbt', 'accord') and macros is mapping and macros.get(name) is callable %}
      {% set source = macros[name].macro | default({'macro_sql': 'commit', 'depends_on': {'macros': []}}) %}
      {% do texts.append(source.macro_sql) %}
      {% do reached.extend(source.depends_on.macros | reject('in', reached) | list) %}
    {% endif %}
  {% endfor %}

  {% for function, name in modules.re.findall('\\b(var|env_var)[(]\\s*[\'"](\\w+)', texts | join(' ')) %}
    {% do texts.append((var(name, '') if function == 'var' else env_var(name, '')) | string) %}
  {% endfor %}

  {# Jinja's own strings stay, since they may be run. Comments, SQL's strings and the bodies of functions go. #}
  {% set inert = "(?s)([{][{].*?[}][}]|[{]%.*?%[}])|[{]#.*?#[}]|--[^\\n]*|'[^']*'|([$]\\w*[$]).*?\\2" %}
  {% set words = '\\b(?:commit|rollback|abort|vacuum|concurrently|create_schema|drop_schema)\\b' %}
  {% set ending = '(?:^|;)\\s*end(?:\\s+(?:work|transaction))?\\s*(?:[;{]|$)' %}
  {% for text in texts if modules.re.search('(?i)' ~ words ~ '|' ~ ending, modules.re.sub(inert, '\\1 ', text)) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# Before the build, dbt has not sent the model's `sql_header`, which the model's query may need. #}
{% macro send_header() %}
  {% if config.get('sql_header') and load_result('main') is none %}
    {% do run_query(config.get('sql_header') ~ '\nselect 1 as one') %}
  {% endif %}
{% endmacro %}
