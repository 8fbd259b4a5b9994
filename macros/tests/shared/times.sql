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
