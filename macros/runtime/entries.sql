{#
  A relation's rules are stated once, as its dbt tests, and every mode reads them from there.

  An entry is one rule as the YAML states it. It holds its test's arguments, and these keys:

  name, test   the rule's id in the history, and the name of Accord's test
  long_name    the name of its own dbt test, where `name` is cut short
  severity     warn or, by default, error
  tags         the tags by which --exclude finds the rule, without any that its test inherits, as from a column
  fingerprint  a short hash of what the rule means. Only a generated rule has one.
  needs        the columns that it can't be checked without, if that is not just `column_name`
  if_present   the optional columns without which it has nothing to check
  never_text   the sensitive number and time columns that it reads. If such a column is stored as text, a failed cast
               would print its value, so the rule is not run.
  afterwards   true if `audit` can't check the rule during the build, and leaves it to its test
  rows_from    under quarantine, the model whose rows it judges in place of the relation's, as ref(...)
  rejects_as   under quarantine, what `accord_violations` shows for a row that breaks it
  relations    the relations that its SQL names, such as {'ref:orders': ref('orders')} for {ref:orders}
  targets      for each dbt target, the keys that differ there. `without` lists keys to drop, and `enabled: false` drops
               the rule.
  warn_until   an exception: the last `day` on which the rule only warns, and the `words` that say so
  is_excused   true while that exception keeps the rule from stopping a build or rejecting rows. `in_this_run` adds this
               key.
#}

{# The entries that one dbt test states, as they apply in this run. The test `scan` states many, and others one. #}
{% macro entries_of(test) %}
  {% set meta, called = test.config.get('meta') or {}, test.get('test_metadata') or {} %}
  {% set arguments = called.get('kwargs') or {} %}
  {% if called.get('name') != 'scan' and 'accord_scan' not in meta %}
    {% set entry = dict(arguments, name=test.name, test=called.get('name'), severity=test.config.severity | lower) %}
    {% do entry.update(meta.accord) if meta.get('accord') is mapping %}
    {% do entry.update(long_name=test.name) if entry.name != test.name %}
    {% set accords = test.get('tags', []) | select('in', ('accord', 'accord_sla', 'accord_volume')) | list %}
    {% do entry.update(tags=accords + (entry['tags'] or [])) %}
    {% do entry.pop('model', none) %}
    {{ return(accord.in_this_run([entry]) if 'targets' in entry or 'warn_until' in entry else [entry]) }}
  {% endif %}
  {% set entries = [] %}
  {% for name, entry in ((meta.get('accord_scan') or arguments).get('rules') or {}).items() %}
    {% do entries.append(dict(entry, name=name, tags=['accord'] + (entry['tags'] or []))) %}
  {% endfor %}
  {{ return(accord.in_this_run(entries)) }}
{% endmacro %}


{# The entries after applying `targets` for the current target, and `warn_until` for today. #}
{% macro in_this_run(entries) %}
  {% set found = [] %}
  {% for stated in entries %}
    {% set entry = dict(stated) if 'targets' in stated or 'warn_until' in stated else stated %}
    {% do entry.update(stated.targets.get(target.name) or {}) if 'targets' in stated %}
    {% for key in (entry['without'] | list + ['without'] if 'without' in entry else []) %}
      {% do entry.pop(key) %}
    {% endfor %}
    {% set is_firm = entry['severity'] != 'warn' or 'rejects_as' in entry %}
    {% if 'warn_until' in entry and is_firm and accord.has_not_passed(entry.warn_until.day) %}
      {% do entry.update(is_excused=true, severity='warn') %}
    {% endif %}
    {% do found.append(entry) if 'enabled' not in entry %}
  {% endfor %}
  {{ return(found) }}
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
  The entries that --exclude does not name. A selector may be accord_orders__amount_range, tag:slow or tag:slow,orders,
  and may hold a `*`. Accord applies --exclude itself because dbt can't leave out part of a scan, or a rule that a hook
  or a quarantine model checks.
#}
{% macro without_excluded(entries, node) %}
  {% set given = invocation_args_dict.get('exclude') or [] %}
  {% set selectors = (given if given is string else given | join(' ')).replace('fqn:', '').split() %}
  {% set excluded = [] %}
  {% for selector in selectors %}
    {% set patterns = [] %}
    {% for part in selector.split(',') if part != node.name %}
      {% set pattern = accord.regex_for(part).replace('\\*', '.*') %}
      {# A selector such as a* is meant for models, so it must not switch a rule off. #}
      {% do patterns.append('(?m)^' ~ pattern ~ '$' if part.startswith(('tag:', 'accord_')) else none) %}
    {% endfor %}
    {% for entry in (entries if patterns and none not in patterns else []) %}
      {% set names, matched = ([entry.name ~ '\n' ~ entry.get('long_name', '')] + entry.tags) | join('\ntag:'), [] %}
      {% for pattern in patterns if modules.re.search(pattern, names) %}
        {% do matched.append(pattern) %}
      {% endfor %}
      {% do excluded.append(entry.name) if matched == patterns and entry.name not in excluded %}
    {% endfor %}
  {% endfor %}
  {% if excluded and accord.running_node().resource_type == 'model' %}
    {% do log('accord: --exclude leaves ' ~ excluded | join(', ') ~ ' out of ' ~ model.name ~ '.', info=true) %}
  {% endif %}
  {{ return(entries | rejectattr('name', 'in', excluded) | list if excluded else entries) }}
{% endmacro %}


{#
  Resolves text such as "ref('customers')" to a relation, since the graph holds a test's arguments as they were written.
  If the text names the rule's own resource, the result is the rows that are being checked.
#}
{% macro relation_called(text, scope) %}
  {% set found = accord.whole_match('[{ ]*(ref|source)[(](.*?)(?:, *v=(.+))?[)][ }]*', text) if text is string %}
  {% if not found %}
    {{ return(text) }}
  {% endif %}
  {% set names, node = fromyaml('[' ~ found[2] ~ ']'), scope.node %}
  {% set version = fromyaml('[' ~ found[3] ~ ']')[0] if found[3] else none %}
  {% if found[1] == 'ref' and node.resource_type != 'source' and names in ([node.name], [node.package_name, node.name])
      and (node.get('latest_version') if version is none else version) | string == node.get('version') | string %}
    {{ return({'candidate': scope.relation} if scope.relation is string else scope.relation) }}
  {% endif %}
  {# An operation is in no group, so dbt refuses its ref() of a private model. The graph gives that relation instead. #}
  {% for other in (graph.nodes.values() if flags.WHICH == 'run-operation' and found[1] == 'ref' else [])
      if other['access'] == 'private' and names in ([other.name], [other.package_name, other.name])
      and (other.get('latest_version') if version is none else version) | string == other.get('version') | string %}
    {{ return(accord.tested_relation(other)) }}
  {% endfor %}
  {% set relation = source(*names) if found[1] == 'source'
    else ref(*names) if version is none else ref(*names, v=version) %}
  {# In a microbatch, dbt filters a ref() to the batch's period. A row's parent may be from any period. #}
  {% set is_batch = (accord.running_node().get('batch') or {}).get('id') %}
  {{ return({'candidate': relation.render(), 'name': names[-1]} if is_batch else relation) }}
{% endmacro %}


{#
  The quarantine model that an entry's `rows_from` names. None if this build does not select the model of the valid
  rows, because the valid and the rejected rows are then both from an earlier run.
#}
{% macro judged_relation(entry) %}
  {% set test, valid = accord.running_node(), entry['valid'] or entry.rows_from %}
  {# dbt 1 does not tell what a retry has selected. #}
  {% for id in (test.depends_on.nodes if flags.WHICH == 'build' and selected_resources else []) %}
    {% if "'" ~ id.rpartition('.')[2] ~ "'" in valid and id not in selected_resources %}
      {{ return(none) }}
    {% endif %}
  {% endfor %}
  {{ return(accord.relation_called(entry.rows_from, {'node': accord.tested_node(test)})) }}
{% endmacro %}


{#
  Turns entries into rules by calling each entry's own test macro, so that arguments mean the same in every mode. A test
  macro returns its rule in place of SQL when its `model` argument holds an entry.
#}
{% macro listed_rules(entries, scope=none) %}
  {% set rules = [] %}
  {% for entry in entries %}
    {% set test, arguments = accord['test_' ~ entry['test']], dict(entry) %}
    {% if test is not defined %}
      {% do accord.refuse('scan', 'the installed package has no test for ' ~ entry
        ~ '. Install the same version of the package and the command, and run `accord generate`.') %}
    {% endif %}
    {% for key in ('name', 'test', 'severity', 'tags', 'fingerprint', 'needs', 'if_present', 'never_text', 'afterwards',
        'rejects_as', 'targets', 'warn_until', 'is_excused', 'long_name') if key in entry %}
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
    {% set relations = {} %}
    {% for key, text in (arguments.pop('relations').items() if 'relations' in entry else []) %}
      {% do relations.update({key: accord.relation_argument(entry.test, key, accord.relation_called(text, scope))}) %}
    {% endfor %}
    {% do rules.append(test({'entry': entry, 'relations': relations}, **arguments)) %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}
