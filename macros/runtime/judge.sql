{#
  Judging: from a measurement to a result. Limits are compared in SQL, where the numbers are exact, and
  where a test can reach a verdict even if it could not query ahead.
#}

{#
  Adds verdicts to the query from `measuring_sql`. The Nth rule has measured_N and, if it has limits,
  baseline_N and breached_N. A rule without limits allows no offender, so its count is its verdict.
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
        {%- set baseline = accord.median_sql(counts) if counts else 'value_' ~ n ~ '_2' %}
    , {{ baseline }} as baseline_{{ n }}
    , case when {{ accord.breach_sql(rule, 'value_' ~ n ~ '_1', baseline) }} then 1 else 0 end as breached_{{ n }}
      {%- endif %}
    {%- endfor %}
    {%- if rules[0].group_by %}
    , group_key
    {%- endif %}
  from ({{ measuring }}) accord_measures
{%- endmacro %}


{# A share is multiplied and not divided, so that a value exactly at its limit passes. #}
{% macro breach_sql(rule, measured, baseline) -%}
  {%- set amounts = {
    'value': measured,
    'decrease': '(' ~ baseline ~ ' - ' ~ measured ~ ')',
    'increase': '(' ~ measured ~ ' - ' ~ baseline ~ ')',
  } -%}
  {%- if rule.needs_number -%}
    {{ measured }} is null or {{ accord.is_nan(measured) }} or
  {% endif -%}
  {%- if rule.outside and rule.limits[0].get('whole') -%}
    {{ baseline }} > 0 and
  {% endif -%}
  {{ 'not ' if rule.outside }}(
    {%- for limit in rule.limits -%}
      {%- set amount = amounts[limit.get('change', 'value')] -%}
      {{ ' or ' if not loop.first }}
      {%- if limit.get('whole') -%}
        {{ baseline }} > 0 and {{ amount }} * {{ limit.whole }} {{ limit.operator }}
        {{ accord.exact_number(limit.value) }} * {{ baseline }}
      {%- else -%}
        {{ accord.beyond_bounds(amount, [limit]) }}
      {%- endif -%}
    {%- endfor -%}
  )
{%- endmacro %}


{# `breached` is the verdict from `judging_sql`. Without one, any offender is a breach. #}
{% macro judge(rule, measurement, breached=none) %}
  {% set measured, baseline = measurement['measured'], measurement['baseline'] %}
  {% set breached = measured != '0' if breached is none else breached %}
  {% set is_count = rule['counts_offenders'] or measurement['counts_groups'] %}
  {% set is_private = rule['private'] and not is_count %}
  {% set keeps_baseline = 'history' in rule['baseline'] and measured is not none %}
  {% set is_first = keeps_baseline and baseline is none %}

  {% set status = accord.status_of(rule, breached) if breached else 'pass' %}
  {% set failures = 0 if status == 'pass' else measured | int if is_count and measured is not none else 1 %}

  {% if measurement['problem'] %}
    {% set message = measurement.problem %}
  {% elif not rule['limits'] %}
    {% set message = measured ~ ' offending' %}
  {% elif is_first %}
    {% set message = 'no baseline yet to compare ' ~ measured ~ ' rows with' %}
  {% else %}
    {% set wording = rule.wording_if_null if measured is none else rule.wording %}
    {% set shown = '(a private value)' if is_private else measured %}
    {% set message = wording.format(measured=shown, baseline=baseline, subject=rule.subject) %}
  {% endif %}

  {{ return(accord.result(
    rule['name'], rule['check'], status, message,
    severity=rule['severity'],
    breached=breached,
    failures=failures,
    measured=none if is_private else measured,
    baseline=baseline,
    limits=rule['limit_text'],
    series=rule.baseline.history.series if keeps_baseline and not is_count else none,
    group_key=measurement['group'],
    place=rule['place'],
    part=rule['part'] if not measurement['problem'] else none,
    is_news=breached or is_first,
    can_accept=keeps_baseline,
    band=accord.allowed_band(rule, baseline) if rule['limits'] and not measurement['counts_groups'] else [none, none],
  )) }}
{% endmacro %}


{% macro status_of(rule, breached) %}
  {{ return({'monitor': 'pass', 'warn': 'warn'}.get(rule.severity, 'fail') if breached else 'pass') }}
{% endmacro %}


{# The lowest and the highest value that would have passed, for a chart. Each is text, or none if there is none. #}
{% macro allowed_band(rule, baseline) %}
  {% set ends = {} %}
  {% for limit in rule['limits'] if not rule['outside'] %}
    {% set whole, change = limit.get('whole'), limit.get('change') %}
    {% if baseline is not none or not (whole or change) %}
      {% set amount = limit['value'] | float * baseline | float / whole if whole else limit['value'] | float %}
      {% if change == 'decrease' %}
        {% do ends.update(lower=(baseline | float - amount) | string) %}
      {% elif change == 'increase' %}
        {% do ends.update(upper=(baseline | float + amount) | string) %}
      {% else %}
        {% do ends.update({'lower' if '<' in limit['operator'] else 'upper': amount | string}) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return([ends.get('lower'), ends.get('upper')]) }}
{% endmacro %}
