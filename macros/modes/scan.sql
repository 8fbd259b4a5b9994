{#
  `scan: combined`. Returns a row for each broken rule. Its `error_if` looks at `stops`, so that
  rules which only warn stop nothing.
#}
{% test scan(model, rules=none, contract_file=none) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('scan', kwargs, 'rules, contract_file') %}
  {% elif rules is not mapping %}
    {% do accord.refuse('scan', '`rules` must map names to rules. Run `accord generate`.') %}
  {% elif not execute %}
    {% do config(static_analysis='off') if not dbt_version.startswith('1.') %}
    {{ return('') }}
  {% endif %}

  {% set results = [] %}
  {% if accord.is_checking() %}
    {% set scope = accord.scope(accord.tested_node(accord.running_node()), model) %}
    {% set checked = accord.recall('checked_rules', scope.node.unique_id) or [] %}
    {% set entries = [] %}
    {% for name, entry in rules.items() if name not in checked %}
      {% do entries.append(dict(entry, name=name)) %}
    {% endfor %}
    {% set results = accord.check_entries(entries, contract_file, scope) %}
    {% do accord.leave_for_finish(none, results=results) %}
  {% endif %}

  {% set rows = [["''", 0, 0, "''", "''"]] %}
  {% for result in results if result['status'] != 'pass' and result.group_key is none %}
    {% do rows.append([
      accord.text_literal(result.rule_id),
      1 if result.status == 'fail' else 0,
      result.failures,
      accord.text_literal(result.message),
      accord.text_literal(result.limits),
    ]) %}
  {% endfor %}
  select *
  from ({{ accord.inline_rows(['rule_id', 'stops', 'offending', 'problem', 'limits'], rows) }}) accord_broken
  where rule_id <> ''
  {#- Under a `limit` config, the rules that stop the build must not be the ones that are cut off. #}
  order by stops desc
{% endtest %}


{# The rows that break one rule of a combined scan: dbt show --inline "{{ accord.offenders('NAME') }}" #}
{% macro offenders(name) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% for test in graph.nodes.values() if (test.get('test_metadata') or {}).get('name') == 'scan' %}
    {% set entry = test.test_metadata.kwargs.get('rules', {}).get(name) %}
    {% if entry %}
      {% set rule = accord.listed_rules([dict(entry, name=name)])[0] %}
      {% if not rule.counts_offenders %}
        {% do accord.refuse('offenders', name ~ ' measures the whole relation, so no single row offends.') %}
      {% endif %}
      {% set node = accord.tested_node(test) %}
      {% set scope = accord.scope(node, accord.relation_of(node) or node.relation_name, rule.filter) %}
      {{ return(accord.offenders_sql(rule, scope)) }}
    {% endif %}
  {% endfor %}
  {% do accord.refuse('offenders', 'no combined scan has a rule called ' ~ name ~ '. Use the name that dbt printed.') %}
{% endmacro %}
