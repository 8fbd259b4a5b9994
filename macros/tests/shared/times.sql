{#
  The seconds from a time column's `max` or `min` to now or, with `since`, from that moment to it.
  A date counts as the end of that day.
#}
{% macro age_sql(rule, value) -%}
  {%- set time, since = rule.parameters.time, rule.parameters.get('since') -%}
  {%- set instant = accord.instant_sql(time, 'last', rule.parameters.pick ~ '(' ~ value ~ ')') -%}
  {%- if since is none -%}
    floor({{ accord.seconds_between(instant, accord.moment_literal(accord.utc_now())) }})
  {%- else -%}
    ceil({{ accord.seconds_between(accord.moment_literal(since), instant) }})
  {%- endif -%}
{%- endmacro %}


{# A predicate for each of the last whole periods, the latest first, by the calendar of the time column's zone. #}
{% macro whole_periods(time, per, count) %}
  {% set now, instant = accord.utc_now(), accord.instant_sql(time, 'first') %}
  {% set starts, periods = [], [] %}
  {% for back in range(count + 1) %}
    {% do starts.append(accord.moment_literal(accord.period_start(now, per, back, time.timezone))) %}
    {% if back %}
      {% do periods.append(instant ~ ' >= ' ~ starts[back] ~ ' and ' ~ instant ~ ' < ' ~ starts[back - 1]) %}
    {% endif %}
  {% endfor %}
  {{ return(periods) }}
{% endmacro %}
