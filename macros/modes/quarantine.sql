{#
  `on_breach: quarantine`. The two models share one expression, so every row lands in exactly one.

  node_id    the resource whose rows are split. The rules are stated as its tests.
  rules      the ids of those that reject rows, as `accord_violations` shows them
  waits_for  the other relations that those read, so that dbt builds them first
#}

{% macro valid_rows(relation, node_id, rules=none, waits_for=none) -%}
  {%- set split = accord.quarantine_split(relation, accord.quarantine_rules(relation, node_id, rules)) -%}
select accord_rows.*
from {{ split.rows }}
where {{ split.violations }} = ''
{%- endmacro %}


{% macro rejected_rows(relation, node_id, rules=none, waits_for=none) -%}
  {%- set split = accord.quarantine_split(relation, accord.quarantine_rules(relation, node_id, rules)) -%}
select *
from (
  select accord_rows.*, {{ split.violations }} as accord_violations
  from {{ split.rows }}
) accord_judged
where accord_violations <> ''
{%- endmacro %}


{# The rules that reject rows, each with its id as its name. While dbt parses, there are none. #}
{% macro quarantine_rules(relation, node_id, ids) %}
  {% if not execute %}
    {{ return([]) }}
  {% elif ids is none %}
    {% do accord.refuse('quarantine', model.name ~ ' is from an older Accord. Run `accord generate`.') %}
  {% endif %}
  {% set stated = {} %}
  {% for test in accord.generated_tests(node_id) %}
    {% for entry in accord.entries_of(test) if 'rejects_as' in entry %}
      {% do stated.update({accord.text_argument('quarantine', 'rejects_as', entry.rejects_as): entry}) %}
    {% endfor %}
  {% endfor %}

  {# Whichever model runs first sets the clock for both, or a row could cross `now` between them. #}
  {% set clock = accord.remember('clocks', relation | string, accord.utc_now(is_real=true), replace=false) %}
  {% do accord.remember('clocks', model.unique_id, clock) %}
  {% set scope, rules = {'node': graph.nodes.get(node_id) or graph.sources[node_id], 'relation': relation}, [] %}
  {% for id in ids %}
    {% if id not in stated %}
      {% do accord.refuse('quarantine', model.name ~ ' needs the rule ' ~ id ~ ', but dbt has no test for it.'
        ~ " Switch Accord's tests on again, and run `accord generate`.") %}
    {% endif %}
    {% for rule in accord.listed_rules(accord.without_excluded([stated[id]], scope.node), scope) %}
      {% do rules.append(dict(rule, name=id)) %}
    {% endfor %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}


{# `violations` is SQL for the names of the rules that a row breaks, and `rows` the from clause that it needs. #}
{% macro quarantine_split(relation, rules) %}
  {# Some warehouses limit how many texts one call may join. #}
  {% set rows, batches = [accord.rows_sql(relation)], [] %}
  {% for batch in rules | batch(50) %}
    {% set parts = [] %}
    {% for rule in batch %}
      {% set violation = rule.violation %}
      {% if violation is none %}
        {% set join, violation = accord.parent_join(rule, relation, 'accord_parent_' ~ rows | length) %}
        {% do rows.append(join) %}
      {% endif %}
      {% set part %}
    case
      {%- if rule.filter %}
      when case when {{ rule.filter }} then 0 else 1 end = 1 then ''
      {%- endif %}
      when {{ violation }} then {{ accord.text_literal(', ' ~ rule.name) }}
      else ''
    end
      {%- endset %}
      {% do parts.append(part) %}
    {% endfor %}
    {% do batches.append('(' ~ dbt.concat(parts) ~ ')') %}
  {% endfor %}
  {% set violations = 'substring(' ~ dbt.concat(batches) ~ ', 3)' if batches else accord.as_text("''") %}
  {{ return({'violations': violations, 'rows': rows | join('\n')}) }}
{% endmacro %}


{#
  (join, violation) for `references`, whose subquery some warehouses take only in a where clause. It joins the
  rows' own keys that have a parent, since several of the parent's could equal one: '1' and '01' both equal 1.
#}
{% macro parent_join(rule, relation, alias) %}
  {% set key = rule.parameters.key %}
  {% set join -%}
    left join (
      select distinct
        {%- for column in key %}
        accord_rows.{{ column }} as accord_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
      from {{ accord.rows_sql(relation) }}
      where exists ({{ rule.parameters.parent_rows }})
    ) {{ alias }}
    {%- for column in key %}
      {{ 'on' if loop.first else 'and' }} {{ alias }}.accord_key_{{ loop.index }} = accord_rows.{{ column }}
    {%- endfor %}
  {%- endset %}
  {% set violation -%}
    ({% for column in key %}accord_rows.{{ column }} is not null and {% endfor %}{{ alias }}.accord_key_1 is null)
  {%- endset %}
  {{ return([join, violation]) }}
{% endmacro %}
