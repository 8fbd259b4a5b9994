{#
  `scan: combined`. Returns a row for each broken rule. Its `error_if` looks at `stops`, so that
  rules which only warn stop nothing.

  rules  the entries by their names. On a package's resource, they are under `meta.accord_scan` instead.
#}
{% test scan(model, rules=none) %}
  {% if not execute %}
    {{ return(accord.configure_test(is_scan=true)) }}
  {% endif %}

  {% set results, apart = [], accord.store().apart.get(accord.running_node().unique_id) %}
  {% if accord.is_checking() and apart != 'idle' %}
    {% do accord.refuse_unknown('scan', kwargs) if kwargs %}
    {% set test = accord.running_node() %}
    {% set scope, entries = accord.scope(accord.tested_node(test), model), [] %}
    {% for entry in accord.without_excluded(accord.entries_of(test), scope.node) %}
      {% set shared = accord.store().measured.get(entry.name) %}
      {% do results.extend(shared.results) if shared else entries.append(entry) %}
    {% endfor %}
    {# An entry with `rows_from` is alone in its scan. #}
    {% set relation = accord.judged_relation(entries[0]) if entries and entries[0]['rows_from'] else model %}
    {% if relation is not none %}
      {% set scope = accord.scope(scope.node, relation) %}
      {% set rules = accord.with_parts(accord.listed_rules(entries, scope), scope) %}
      {% do results.extend(accord.check_rules(rules, scope, has_columns=accord.has_declared_columns(scope.node))) %}
    {% endif %}
    {% do accord.remember('tests', test.unique_id, {'results': results}) %}
  {% endif %}

  {% set rows = [["''", 0, 0, "''", "''"]] %}
  {% for result in results if result['status'] != 'pass' and result.group_key is none and not apart %}
    {% do rows.append([
      accord.text_literal(result.rule_id),
      1 if result.status == 'fail' else 0,
      result.failures or 1,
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


{# The offending rows of one rule in a combined scan: dbt show --inline "{{ accord.offenders('NAME') }}" #}
{% macro offenders(name) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% for test in graph.nodes.values() if (test.get('test_metadata') or {}).get('name') == 'scan' %}
    {% for entry in accord.entries_of(test) if entry.name == name %}
      {% set rule, node = accord.listed_rules([entry])[0], accord.tested_node(test) %}
      {% if not rule.counts_offenders %}
        {% do accord.refuse('offenders', name ~ ' measures the whole relation, so no single row offends.') %}
      {% endif %}
      {% set scope = accord.scope(node, accord.relation_of(node) or node.relation_name, rule.filter) %}
      {{ return(accord.offenders_sql(rule, scope)) }}
    {% endfor %}
  {% endfor %}
  {% do accord.refuse('offenders', 'no combined scan has a rule called ' ~ name ~ '. Use the name that dbt printed.') %}
{% endmacro %}
