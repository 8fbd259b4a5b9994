{#
  The lists of rules that `accord generate` writes for a combined scan, for block and for quarantine.
  An entry has `name` and `test`, maybe `line`, `severity`, `tags`, `needs` and `if_present`, and the test's
  arguments.
#}

{# A test gives its rule back when its `model` is a listing, so that arguments mean the same in every mode. #}
{% macro listed_rules(entries, contract_file=none) %}
  {% set rules = [] %}
  {% for entry in entries %}
    {% set test = accord['test_' ~ entry['test'] | default('')] %}
    {% if test is not defined or 'name' not in entry %}
      {% do accord.refuse('scan', 'each rule needs `name` and a `test` that the installed package has, got ' ~ entry
        ~ '. Install the same version of the package and the command, and run `accord generate`.') %}
    {% endif %}
    {% set arguments = dict(entry) %}
    {% for key in ('name', 'test', 'line', 'severity', 'tags', 'needs', 'if_present') if key in entry %}
      {% do arguments.pop(key) %}
    {% endfor %}
    {% if entry['column_name'] is mapping %}
      {% do arguments.update(column_name=accord.text_argument('scan', 'column_name', entry['column_name'])) %}
    {% endif %}
    {% set needs = [arguments['column_name'].strip('"`')] if 'column_name' in entry and 'needs' not in entry else [] %}
    {% for name in (entry['needs'] if 'needs' in entry else []) %}
      {% do needs.append(accord.text_argument('scan', 'needs', name)) %}
    {% endfor %}
    {% set listing = {'listed_as': {
      'name': entry['name'],
      'severity': entry['severity'] if 'severity' in entry else 'error',
      'place': contract_file ~ ':' ~ entry['line'] if contract_file and 'line' in entry else none,
      'tags': entry['tags'] if 'tags' in entry else [],
      'needs': needs,
      'if_present': entry['if_present'] if 'if_present' in entry else [],
    }} %}
    {% do rules.append(test(listing, **arguments)) %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}


{# The results of the listed rules that this run is about. One test can't be half excluded, so tags count here. #}
{% macro check_entries(entries, contract_file, scope, moves_marks=true) %}
  {% set exclude = invocation_args_dict.get('exclude') or [] %}
  {% set excluded = [] %}
  {% for selector in (exclude if exclude is string else exclude | join(' ')).split() if selector[:4] == 'tag:' %}
    {% do excluded.append(selector[4:]) %}
  {% endfor %}
  {% set partial = accord.partial_build() %}
  {% set file = accord.text_argument('scan', 'contract_file', contract_file) if contract_file else none %}

  {% set rules = [] %}
  {% for rule in accord.listed_rules(entries, file) if partial not in rule['idle_under'] %}
    {% if not (excluded and rule.tags | select('in', excluded) | list) %}
      {% do rules.append(rule) %}
    {% endif %}
  {% endfor %}
  {{ return(accord.check_rules(accord.with_parts(rules, scope, moves_marks), scope)) }}
{% endmacro %}
