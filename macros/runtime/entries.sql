{#
  A relation's rules are stated once, as its dbt tests, and every mode reads them from there.

  An entry is one rule as it is stated: its test's arguments, and

  name, test   the rule's id in the history, and the name of Accord's test
  severity     warn or, by default, error
  tags         those by which --exclude finds it
  fingerprint  its meaning in a few characters. Only a generated rule has one.
  needs        the columns that it can't be checked without, if that is not just `column_name`
  if_present   the optional columns without which it has nothing to check
  afterwards   true if `block` can't check it, and leaves it to its test
  rejects_as   under quarantine, what `accord_violations` shows for a row that breaks it
#}

{# The entries that one dbt test states. A scan lists many. #}
{% macro entries_of(test) %}
  {% set meta, called = test.config.get('meta') or {}, test.get('test_metadata') or {} %}
  {% set arguments, tags = called.get('kwargs') or {}, test.get('tags') or [] %}
  {% if called.get('name') != 'scan' and 'accord_scan' not in meta %}
    {% set entry = dict(arguments, **(meta.accord if meta.get('accord') is mapping else {})) %}
    {% do entry.update(name=test.name, test=called.get('name'), severity=test.config.severity | lower, tags=tags) %}
    {% do entry.pop('model', none) %}
    {{ return([entry]) }}
  {% endif %}
  {% set entries = [] %}
  {% for name, entry in ((meta.get('accord_scan') or arguments).get('rules') or {}).items() %}
    {% do entries.append(dict(entry, name=name, tags=tags + (entry['tags'] or []))) %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}


{# The dbt tests that `accord generate` has written for a resource, in the order in which dbt starts them. #}
{% macro generated_tests(node_id) %}
  {% set by_node = accord.store().run.get('tests') %}
  {% if by_node is none %}
    {% set by_node = {} %}
    {% for test in graph.nodes.values() if test['resource_type'] == 'test' and 'accord' in test['tags'] %}
      {% if test['name'].startswith('accord_') %}
        {% set tested = test['attached_node'] or (accord.tested_node(test) or {}).get('unique_id') %}
        {% do by_node.setdefault(tested, []).append(test['unique_id']) %}
      {% endif %}
    {% endfor %}
    {% do accord.remember('run', 'tests', by_node) %}
  {% endif %}
  {% set tests = [] %}
  {% for id in by_node.get(node_id, []) | sort %}
    {% do tests.append(graph.nodes[id]) %}
  {% endfor %}
  {{ return(tests) }}
{% endmacro %}


{#
  The entries, less those that --exclude names by their name or their tag. dbt can't leave out part of a scan,
  nor a rule that is checked by a hook or a quarantine model.
#}
{% macro without_excluded(entries, node) %}
  {% set given = invocation_args_dict.get('exclude') or [] %}
  {% if not given %}
    {{ return(entries) }}
  {% endif %}
  {# Each part of a selector, such as tag:slow*,orders, must be the resource or match a line of the rule's names. #}
  {% set selectors = [] %}
  {% for selector in (given if given is string else given | join(' ')).split() %}
    {% set parts = [] %}
    {% for part in selector.replace('fqn:', '').split(',') if part != node.name %}
      {% set line = modules.re.sub('([.+?^$|(){}\\[\\]\\\\])', '\\\\\\1', part).replace('*', '.*') %}
      {% do parts.append('(?=(?:.*\\n)*' ~ line ~ '(?:\\n|$))') %}
    {% endfor %}
    {% do selectors.append(parts | join) if parts %}
  {% endfor %}
  {% set excluded = selectors | join('|') %}

  {% set kept = [] %}
  {% for entry in entries %}
    {% set names = ([entry.name] + entry.tags) | join('\ntag:') %}
    {% do kept.append(entry) if not (excluded and modules.re.match(excluded, names)) %}
  {% endfor %}
  {{ return(kept) }}
{% endmacro %}


{#
  The relation that text such as ref('customers') stands for, since the graph holds arguments as they were written.
  A rule that names its own resource means the rows that are checked.
#}
{% macro relation_called(text, scope) %}
  {% set found = accord.whole_match('[{ ]*(ref|source)[(](.*?)(?:, *v=(.+))?[)][ }]*', text) if text is string %}
  {% if not found %}
    {{ return(text) }}
  {% endif %}
  {% set names, node = fromyaml('[' ~ found[2] ~ ']'), scope.node %}
  {% set version = fromyaml('[' ~ found[3] ~ ']')[0] if found[3] else none %}
  {% if found[1] == 'source' %}
    {{ return(source(*names)) }}
  {% elif node.resource_type != 'source' and names in ([node.name], [node.package_name, node.name])
      and (node.get('latest_version') if version is none else version) | string == node.get('version') | string %}
    {{ return({'candidate': scope.relation} if scope.relation is string else scope.relation) }}
  {% endif %}
  {{ return(ref(*names) if version is none else ref(*names, v=version)) }}
{% endmacro %}


{# A test gives its rule back when its `model` is an entry, so that arguments mean the same in every mode. #}
{% macro listed_rules(entries, scope=none) %}
  {% set rules = [] %}
  {% for entry in entries %}
    {% set test, arguments = accord['test_' ~ entry['test']], dict(entry) %}
    {% if test is not defined %}
      {% do accord.refuse('scan', 'the installed package has no test for ' ~ entry
        ~ '. Install the same version of the package and the command, and run `accord generate`.') %}
    {% endif %}
    {% for key in ('name', 'test', 'severity', 'tags', 'fingerprint', 'needs', 'if_present', 'afterwards', 'rejects_as')
        if key in entry %}
      {% do arguments.pop(key) %}
    {% endfor %}
    {% if entry['column_name'] is mapping %}
      {% do arguments.update(column_name=accord.text_argument('scan', 'column_name', entry['column_name'])) %}
    {% endif %}
    {% for key in ('to', 'valid') if key in entry %}
      {% do arguments.update({key: accord.relation_called(entry[key], scope)}) %}
    {% endfor %}
    {% if 'baseline' in entry and entry.baseline is mapping and 'relation' in entry.baseline %}
      {% do arguments.update(baseline={'relation': accord.relation_called(entry.baseline.relation, scope)}) %}
    {% endif %}
    {% do rules.append(test({'entry': entry}, **arguments)) %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}
