{# Measuring: SQL for the numbers that a rule is about. Nothing here knows a rule's limits. #}

{#
  A measurement: what the warehouse gave for one rule, or for one of its groups.

  measured       the number, as text so that no digit is lost; none if there was none
  baseline       what it is compared with, likewise
  group          the group's name, under `group_by`
  counts_groups  true if `measured` is how many groups break the limit, and `baseline` how many there are
  problem        what is wrong, where the rule's own wording would not say it
#}
{% macro measurement(measured=none, baseline=none, group=none, counts_groups=false, problem=none) %}
  {{ return({
    'measured': measured | string if measured is integer else accord.number_text(measured),
    'baseline': none if baseline is none else accord.number_text(baseline),
    'group': group,
    'counts_groups': counts_groups,
    'problem': problem,
  }) }}
{% endmacro %}


{# SQL for a rule's numbers: the measured value, and then what makes up its baseline. #}
{% macro measures(rule, scope) %}
  {% set measured, baseline = rule['measured'], rule['baseline'] %}
  {% if 'count' in measured %}
    {% set first = accord.count_sql(rule, scope, measured['count']) %}
  {% elif 'aggregate' in measured %}
    {% set first = accord.aggregate_sql(rule, scope, measured) %}
  {% elif measured.query is none %}
    {% set first = '(select count(*) from (' ~ accord.offenders_sql(rule, scope) ~ ') accord_offenders)' %}
  {% else %}
    {% set first = measured.query(rule, scope) %}
  {% endif %}
  {% if not rule['limits'] %}
    {{ return([first]) }}
  {% endif %}

  {% set rest = [] %}
  {% if 'count' in baseline and 'query' in measured %}
    {% do rest.append('(select count(*) from ' ~ scope.rows ~ ')') %}
  {% elif 'count' in baseline %}
    {% do rest.append(accord.count_sql(rule, scope, baseline['count'])) %}
  {% elif 'median_count' in baseline %}
    {% for predicate in baseline.median_count %}
      {% do rest.append(accord.count_sql(rule, scope, predicate)) %}
    {% endfor %}
  {% elif 'number' in baseline %}
    {% do rest.append(baseline.number) %}
  {% elif 'relation' in baseline and not rule.group_by %}
    {% do rest.append('(select count(*) from ' ~ accord.rows_sql(baseline.relation) ~ ')') %}
  {% elif 'history' in baseline and not rule.group_by %}
    {% do rest.extend(accord.recorded_baselines(rule, scope).values() | list) %}
  {% endif %}
  {{ return([first] + (rest or ['cast(null as ' ~ dbt.type_int() ~ ')'])) }}
{% endmacro %}


{# An aggregate for how many of the rule's rows meet the predicate. With none, all do. #}
{% macro count_sql(rule, scope, predicate) -%}
  {%- set counted = 'case when ' ~ predicate ~ ' then 1 end' if predicate else '1' -%}
  {%- if rule['filter'] != scope['filter'] -%}
    count({{ accord.if_in_scope(rule, scope, counted) }})
  {%- else -%}
    count({{ counted if predicate else '*' }})
  {%- endif -%}
{%- endmacro %}


{# An aggregate sees its value only in the rule's own rows, so it can't overlook a filter in a shared pass. #}
{% macro aggregate_sql(rule, scope, measured) %}
  {% set value = accord.if_in_scope(rule, scope, measured.of) %}
  {{ return(measured.aggregate.format(value) if measured.aggregate is string else measured.aggregate(rule, value)) }}
{% endmacro %}


{# One pass over `rows`, if any. `measures` has a list for each rule; the Nth gives value_N_1, value_N_2 and so on. #}
{% macro measuring_sql(measures, rows, group_by=none) -%}
  select
    {%- if group_by %}
    {{ group_by }} as group_key,
    {%- endif %}
    {%- for values in measures %}
      {%- set n = loop.index %}
      {%- for value in values %}
    {{ ', ' if n > 1 or loop.index > 1 }}{{ value }} as value_{{ n }}_{{ loop.index }}
      {%- endfor %}
    {%- endfor %}
  {%- if rows %}
  from {{ rows }}
  {%- endif %}
  {%- if group_by %}
  group by 1
  {%- endif %}
{%- endmacro %}


{# The median of an odd number of counts is the largest that more than half of them reach. #}
{% macro median_sql(counts) -%}
  greatest(
    {%- for count in counts %}
    case when 0
      {%- for other in counts %} + case when {{ other }} >= {{ count }} then 1 else 0 end{% endfor %}
      > {{ counts | length // 2 }} then {{ count }} else 0 end{{ ',' if not loop.last }}
    {%- endfor %}
  )
{%- endmacro %}
