{# `on_breach: quarantine`. The two models share one expression, so every row lands in exactly one. #}

{% macro valid_rows(relation, rules) -%}
{%- set violations, rows = accord.violations_of(relation, rules) -%}
select accord_rows.* from {{ rows }}
where {{ violations }} = ''
{%- endmacro %}


{% macro rejected_rows(relation, rules) -%}
{%- set violations, rows = accord.violations_of(relation, rules) -%}
select * from (
  select accord_rows.*, {{ violations }} as accord_violations
  from {{ rows }}
) accord_judged
where accord_violations <> ''
{%- endmacro %}


{# SQL for the ids of the rules that a row breaks, with commas between them, and the from clause that it needs. #}
{% macro violations_of(relation, entries) %}
  {% set rows = [accord.filtered_rows(relation, none)] %}
  {% if not execute or not entries %}
    {{ return((accord.as_text("''"), rows[0])) }}
  {% endif %}
  {# Whichever model runs first sets the clock for both, or a row could cross `now` between them. #}
  {% set input = graph.nodes.get(model.depends_on.nodes[0]) or graph.sources[model.depends_on.nodes[0]] %}
  {% do accord.remember(model, 'accord_clock', accord.remember(input, 'accord_quarantine_clock', accord.real_now())) %}

  {% set batches = [] %}
  {% for batch in accord.collect_rules(relation, entries) | batch(50) %}
    {% set parts = [] %}
    {% for rule in batch %}
      {% set outside = 'when case when ' ~ rule.filter ~ " then 0 else 1 end = 1 then '' " if rule.filter else '' %}
      {% set parent = 'accord_joined_' ~ rows | length %}
      {% do rows.extend([rule['join'].replace('accord_joined', parent)] if 'join' in rule else []) %}
      {% set violation = rule.joined_violation.replace('accord_joined', parent) if 'join' in rule else rule.violation %}
      {% do parts.append('\n    case ' ~ outside ~ 'when ' ~ violation ~ ' then ' ~ accord.text_literal(', ' ~ rule.name) ~ " else '' end") %}
    {% endfor %}
    {% do batches.append('(' ~ dbt.concat(parts) ~ ')') %}
  {% endfor %}
  {{ return(('substring(' ~ dbt.concat(batches) ~ ', 3)', rows | join('\n'))) }}
{% endmacro %}


{# Fails if the rows that are not in `valid` are more than `max`: rows, or a percentage of the input. #}
{% test rejected_share(model, valid=none, max=none) %}
  {% do accord.refuse_unknown('rejected_share', kwargs, 'valid, max') %}
  {% set allowed = accord.amount_argument('rejected_share', 'max', max) %}
  {{ return(accord.test_query(model, {
    'check': 'rejected_share',
    'measured': 'count(*) - (select count(*) from ' ~ accord.relation_argument('rejected_share', 'valid', valid) ~ ')',
    'baseline': 'count(*)',
    'breach': accord.exceeds('measured', allowed, 'baseline'),
    'limits': 'max_rejected ' ~ allowed.text,
    'says': '{measured} of {baseline} rows were rejected',
    'idle_under': ['empty', 'sample'],
  })) }}
{% endtest %}
