{# Measuring: SQL for the numbers that a rule is about. Nothing here knows a rule's limits. #}

{# SQL for a rule's numbers: the measured value, and then what makes up its baseline. #}
{% macro measures(rule, scope) %}
  {% set measured, baseline = rule['measured'], rule['baseline'] %}
  {% if 'query' not in measured %}
    {% set first = accord.aggregate_sql(rule, scope, measured) %}
  {% elif measured.query is none %}
    {% set first = '(select count(*) from (' ~ accord.offenders_sql(rule, scope) ~ ') accord_offenders)' %}
  {% elif measured.query[0] is string %}
    {% set first = measured.query[0] ~ ' ' ~ scope.rows ~ ' ' ~ measured.query[1] %}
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
    {% do rest.append(accord.aggregate_sql(rule, scope, baseline)) %}
  {% elif 'median_count' in baseline %}
    {% for predicate in baseline.median_count %}
      {% do rest.append(accord.aggregate_sql(rule, scope, {'count': predicate})) %}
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


{#
  SQL for a {count} or an {aggregate, of}. The rule's filter goes into a `case`, so that rules with different filters
  can share one scan.
#}
{% macro aggregate_sql(rule, scope, measured) %}
  {% set is_count = 'count' in measured %}
  {% set value = measured['of'] if not is_count
    else 'case when ' ~ measured['count'] ~ ' then 1 end' if measured['count'] else '1' %}
  {% if rule['filter'] != scope['filter'] %}
    {% set value = 'case when ' ~ rule.filter ~ ' then ' ~ value ~ ' end' %}
  {% endif %}
  {{ return('count(' ~ ('*' if value == '1' else value) ~ ')' if is_count else measured.aggregate.format(value)) }}
{% endmacro %}


{#
  The query of one scan over `rows`, which is none if each measure is a subquery. `measures` has a list for each rule,
  and the Nth list gives the columns value_N_1, value_N_2 and so on.
#}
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
