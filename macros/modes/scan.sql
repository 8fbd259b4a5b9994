{#
  `scan: combined`. Returns a row for each broken rule. Its `error_if` looks at `stops`, so that
  rules which only warn stop nothing.
#}
{% test scan(model, rules=none, contract_file=none) %}
  {% do accord.refuse_unknown('scan', kwargs, 'rules, contract_file') %}
  {% if rules is not mapping %}
    {% do accord.refuse('scan', '`rules` must map names to rules. Run `accord generate`.') %}
  {% elif not execute %}
    {{ return('') }}
  {% endif %}

  {% set node = accord.tested_node() %}
  {% set unchecked = accord.named_rules(rules) | rejectattr('name', 'in', node.get('accord_checked', ())) | list %}
  {% set records = [] %}
  {% if accord.is_checking() %}
    {% set records = accord.check_rules(node, model, accord.rules_in_play(accord.collect_rules(model, unchecked, contract_file))) %}
  {% endif %}
  {% set broken = records | rejectattr('status', 'eq', 'pass') | rejectattr('group_key', 'defined') | list %}
  {% set rows = [["''", 0, 0, "''", "''"]] %}
  {% for record in broken %}
    {% do rows.append([accord.text_literal(record.rule_id), (record.status == 'fail') | int, record.failures, accord.text_literal(record.message), accord.text_literal(record.limits)]) %}
  {% endfor %}
{{ accord.note_comment({'records': records}) }}
select * from ({{ accord.inline_rows(['rule_id', 'stops', 'offending', 'problem', 'limits'], rows) }}) accord_broken
where rule_id <> ''
{% endtest %}


{% macro named_rules(rules) %}
  {% set entries = [] %}
  {% for name, rule in rules.items() %}
    {% do entries.append(dict(rule, name=name)) %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}


{# The rows that break one rule of a combined scan: dbt show --inline "{{ accord.offenders('NAME') }}" #}
{% macro offenders(name) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% for test in graph.nodes.values() if test.resource_type == 'test' and (test.get('test_metadata') or {}).get('name') == 'scan' %}
    {% for entry in accord.named_rules(test.test_metadata.kwargs.get('rules', {})) if entry.name == name %}
      {% set relation = accord.tested_node(test).relation_name %}
      {% set rule = accord.collect_rules(relation, [entry])[0] %}
      {% if 'measured' in rule %}
        {% do accord.refuse('offenders', name ~ ' measures the whole relation, so no single row offends.') %}
      {% endif %}
      {{ return(accord.offenders_sql(relation, rule)) }}
    {% endfor %}
  {% endfor %}
  {% do accord.refuse('offenders', 'no combined scan has a rule called ' ~ name ~ '. Use the name that dbt printed.') %}
{% endmacro %}
