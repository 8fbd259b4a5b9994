{#
  `on_breach: quarantine`. The two models share one expression, so every row lands in exactly one.

  `rules` has the `ids` of those that reject rows, and the resource that they are `of`. They are stated as its tests.
#}

{% macro valid_rows(relation, rules) -%}
  {%- set split = accord.quarantine_split(relation, accord.quarantine_rules(relation, rules)) -%}
select accord_rows.*
from {{ split.rows }}
where {{ split.violations }} = ''
{%- endmacro %}


{% macro rejected_rows(relation, rules) -%}
  {%- set split = accord.quarantine_split(relation, accord.quarantine_rules(relation, rules)) -%}
select *
from (
  select accord_rows.*, {{ split.violations }} as accord_violations
  from {{ split.rows }}
) accord_judged
where accord_violations <> ''
{%- endmacro %}


{# The rules that reject rows, each with its id as its name. While dbt parses, there are none. #}
{% macro quarantine_rules(relation, given) %}
  {% if not execute %}
    {{ return([]) }}
  {% elif given is not mapping %}
    {% do accord.refuse('quarantine', model.name ~ ' is from an older Accord. Run `accord generate`.') %}
  {% elif 'nodes' not in graph %}
    {% do accord.refuse('quarantine', "dbt hides the contract's rules from a unit test of a quarantine model."
      ~ ' Remove the unit test, and try the rows with `accord validate`, which splits them by the same rules.') %}
  {% endif %}
  {% set node_id, stated = given.of, {} %}
  {% for test in accord.generated_tests(node_id) %}
    {% for entry in accord.entries_of(test) if 'rejects_as' in entry %}
      {% do stated.update({accord.text_argument('quarantine', 'rejects_as', entry.rejects_as): entry}) %}
    {% endfor %}
  {% endfor %}

  {# Whichever model runs first sets the clock for both, or a row could cross `now` between them. #}
  {% set clock = accord.remember('clocks', relation | string, accord.utc_now(is_real=true), replace=false) %}
  {% do accord.remember('clocks', model.unique_id, clock) %}
  {% set scope, rules = {'node': graph.nodes.get(node_id) or graph.sources[node_id], 'relation': relation}, [] %}
  {% for id in given.ids %}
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
