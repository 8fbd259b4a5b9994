{#
  Judging: from a measurement to a result. Limits are compared in SQL, because numbers are exact there, and because a
  test that can't query while it is rendered must still pass or fail.
#}

{#
  Wraps the query from `measuring_sql` and compares its values with the limits. The Nth rule gets measured_N and, if it
  has limits, baseline_N and breached_N. A rule without limits is breached if its count is not 0.
#}
{% macro judging_sql(rules, measuring) -%}
  select
    {%- for rule in rules %}
      {%- set n = loop.index %}
    {{ ', ' if n > 1 }}value_{{ n }}_1 as measured_{{ n }}
      {%- if rule['limits'] %}
        {%- set counts = [] %}
        {%- for _ in rule.baseline.get('median_count', []) %}
          {%- do counts.append('value_' ~ n ~ '_' ~ (loop.index + 1)) %}
        {%- endfor %}
        {#- The median of an odd number of counts is the largest count that more than half of the counts reach. #}
        {%- set median -%}
          greatest(
            {%- for count in counts %}
            case when 0
              {%- for other in counts %} + case when {{ other }} >= {{ count }} then 1 else 0 end{% endfor %}
              > {{ counts | length // 2 }} then {{ count }} else 0 end{{ ',' if not loop.last }}
            {%- endfor %}
          )
        {%- endset %}
        {%- set baseline = median if counts else 'value_' ~ n ~ '_2' %}
    , {{ baseline }} as baseline_{{ n }}
    , case when {{ accord.breach_sql(rule, 'value_' ~ n ~ '_1', baseline) }} then 1 else 0 end as breached_{{ n }}
      {%- endif %}
    {%- endfor %}
    {%- if rules[0].group_by %}
    , group_key
    {%- endif %}
  from ({{ measuring }}) accord_measures
{%- endmacro %}


{#
  SQL that is true if the rule is breached. A share is compared by multiplying and not by dividing, so that a value
  exactly at its limit passes.
#}
{% macro breach_sql(rule, measured, baseline) -%}
  {%- set amounts = {
    'value': measured,
    'decrease': '(' ~ baseline ~ ' - ' ~ measured ~ ')',
    'increase': '(' ~ measured ~ ' - ' ~ baseline ~ ')',
  } -%}
  {%- if rule.needs_number -%}
    {{ measured }} is null or {{ accord.dialect_sql('is_nan', expression=measured) }} or
  {% endif -%}
  {%- if rule.outside and rule.limits[0].get('whole') -%}
    {{ baseline }} > 0 and
  {% endif -%}
  {{ 'not ' if rule.outside }}(
    {%- for limit in rule.limits -%}
      {%- set amount = amounts[limit.get('change', 'value')] -%}
      {{ ' or ' if not loop.first }}
      {%- if limit.get('whole') -%}
        {%- set number = limit.value if (limit.value | string).isdigit()
          else accord.dialect_sql('exact_number', number=limit.value) -%}
        {{ baseline }} > 0 and {{ amount }} * {{ limit.whole }} {{ limit.operator }} {{ number }} * {{ baseline }}
      {%- else -%}
        {{ accord.beyond_bounds(amount, [limit]) }}
      {%- endif -%}
    {%- endfor -%}
  )
{%- endmacro %}


{#
  Turns the warehouse's numbers into the result for a rule, or for one of its groups.

  measured       the number, or none if there was none. It is kept as text, so that no digit is lost.
  baseline       the number that `measured` is compared with, also kept as text
  breached       whether `judging_sql` found a breach. If none, any count other than 0 is a breach.
  group          the group's name, under `group_by`
  counts_groups  true if `measured` is how many groups break the limit, and `baseline` how many there are
  problem        what is wrong, where the rule's own wording would not say it
#}
{% macro judge(rule, measured, baseline=none, breached=none, group=none, counts_groups=false, problem=none) %}
  {% set measured = measured | string if measured is integer else accord.number_text(measured) %}
  {% set baseline = none if baseline is none else accord.number_text(baseline) %}
  {% set left_out, baseline = [baseline, none] if 'leaves_out' in rule['baseline'] and not counts_groups
    else [none, baseline] %}
  {% set breached = measured != '0' if breached is none else breached %}
  {% set is_count = rule['counts_offenders'] or counts_groups %}
  {% set is_private = rule['private'] and not is_count %}
  {% set keeps_baseline = 'history' in rule['baseline'] and measured is not none %}
  {% set is_first = keeps_baseline and baseline is none %}

  {% set plural = '' if measured == '1' and not is_private else 's' %}
  {% if problem %}
    {% set message = problem %}
  {% elif not rule['limits'] %}
    {% set message = measured ~ ' ' ~ rule['noun'] ~ plural %}
  {% elif is_first %}
    {% set message = 'no baseline yet to compare ' ~ measured ~ ' row' ~ plural ~ ' with' %}
  {% else %}
    {% set wording = rule.wording_if_null if measured is none else rule.wording %}
    {% set shown = '(a sensitive value)' if is_private else measured %}
    {% set against = shown if is_private else 'no value' if baseline is none else baseline %}
    {% set message = wording.format(measured=shown, baseline=against, subject=rule.subject, s=plural) %}
  {% endif %}
  {% if left_out not in (none, '0') and not problem %}
    {% set message = message ~ ', leaving out ' ~ left_out ~ (' row ' if left_out == '1' else ' rows ')
      ~ rule.baseline.leaves_out %}
  {% endif %}
  {% set breach = 'no-value' if measured is none else 'schema-differs' if rule['names_problems']
    else 'offending-rows' if rule['counts_offenders'] else 'beyond-limit' %}

  {# For a chart: the lowest and the highest value that would have passed, as text. #}
  {% set ends = {} %}
  {% for limit in rule['limits'] if not (rule['outside'] or counts_groups or (is_private and baseline is not none)) %}
    {% set whole, change = limit.get('whole'), limit.get('change') %}
    {% if baseline is not none or not (whole or change) %}
      {% set amount = limit['value'] | float * baseline | float | abs / whole if whole else limit['value'] | float %}
      {% if change == 'decrease' %}
        {% do ends.update(lower=(baseline | float - amount) | string) %}
      {% elif change == 'increase' %}
        {% do ends.update(upper=(baseline | float + amount) | string) %}
      {% else %}
        {% do ends.update({'lower' if '<' in limit['operator'] else 'upper': amount | string}) %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% set result = accord.result(
    rule, breach if breached else 'no-baseline' if is_first else 'within-limit', message,
    breached=breached,
    failures=measured | int if is_count and measured is not none else 1,
    measured=none if is_private else measured,
    baseline=none if is_private else baseline,
    series=rule.baseline.history.series if keeps_baseline and not is_count else none,
    group_key=group,
    part=rule['part'] if not problem else none,
    is_news=breached or is_first,
    can_accept=keeps_baseline,
    band=[ends.get('lower'), ends.get('upper')],
  ) %}
  {# `second_look` needs the number even if it is private. The key `number` is never written to the history. #}
  {{ return(dict(result, number=measured) if rule['second_look'] else result) }}
{% endmacro %}
