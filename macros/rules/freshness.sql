{% macro freshness_rule(column, max_age, timezone, unit) %}
  {% set allowed = accord.duration_argument('freshness', 'max_age', max_age).total_seconds() %}
  {% set newest = accord.time_column_argument('freshness', 'max(' ~ column ~ ')', timezone, unit)['last'] %}
  {{ return({
    'check': 'freshness',
    'measured': 'floor(' ~ accord.seconds_between(newest, accord.moment_literal(accord.utc_now())) ~ ')',
    'breach': 'measured is null or measured > ' ~ allowed,
    'limits': 'max_age ' ~ max_age ~ ' (' ~ accord.number_text(allowed) ~ ' seconds)',
    'says': 'the newest ' ~ column ~ ' is {measured} seconds old',
    'says_null': column ~ ' has no value, so nothing is fresh',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}
