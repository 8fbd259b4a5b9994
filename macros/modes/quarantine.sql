{# `on_breach: quarantine`. The two models share one expression, so every row lands in exactly one. #}

{% macro valid_rows(relation, rules) -%}
  {%- set split = accord.quarantine_split(relation, rules) -%}
select accord_rows.*
from {{ split.rows }}
where {{ split.violations }} = ''
{%- endmacro %}


{% macro rejected_rows(relation, rules) -%}
  {%- set split = accord.quarantine_split(relation, rules) -%}
select *
from (
  select accord_rows.*, {{ split.violations }} as accord_violations
  from {{ split.rows }}
) accord_judged
where accord_violations <> ''
{%- endmacro %}


{# `violations` is SQL for the ids of the rules that a row breaks, and `rows` the from clause that it needs. #}
{% macro quarantine_split(relation, entries) %}
  {% set rows = [accord.rows_sql(relation)] %}
  {% if not execute or not entries %}
    {{ return({'violations': accord.as_text("''"), 'rows': rows[0]}) }}
  {% endif %}
  {# Whichever model runs first sets the clock for both, or a row could cross `now` between them. #}
  {% set clock = accord.remember('clocks', relation | string, accord.real_now(), replace=false) %}
  {% do accord.remember('clocks', model.unique_id, clock) %}

  {# Some warehouses limit how many texts one call may join. #}
  {% set batches = [] %}
  {% for rules in accord.listed_rules(entries) | batch(50) %}
    {% set parts = [] %}
    {% for rule in rules %}
      {% set violation = rule.violation %}
      {% if violation is none %}
        {% set join, violation = rule.parent_join(rule, relation, 'accord_parent_' ~ rows | length) %}
        {% do rows.append(join) %}
      {% endif %}
      {% set part %}
    case
      {%- if rule.filter %}
      when case when {{ rule.filter }} then 0 else 1 end = 1 then ''
      {%- endif %}
      when {{ violation }} then {{ accord.text_literal(', ' ~ accord.text_argument(rule.check, 'name', rule.name)) }}
      else ''
    end
      {%- endset %}
      {% do parts.append(part) %}
    {% endfor %}
    {% do batches.append('(' ~ dbt.concat(parts) ~ ')') %}
  {% endfor %}
  {{ return({'violations': 'substring(' ~ dbt.concat(batches) ~ ', 3)', 'rows': rows | join('\n')}) }}
{% endmacro %}
