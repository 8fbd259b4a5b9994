{# `start` and `end` are {field, timezone, unit}, or just a column. #}
{% macro latency_rule(start, end, percentile, max) %}
  {% set instants = [] %}
  {% for name, given in (('start', start), ('end', end)) %}
    {% set side = given if given is mapping and 'field' in given else {'field': given} %}
    {% set column = accord.text_argument('latency', name, side.field) %}
    {% do instants.append(accord.time_column_argument('latency', column, side.get('timezone'), side.get('unit'))['last']) %}
  {% endfor %}
  {% set rank = accord.number_argument('latency', 'percentile', percentile) %}
  {% if not 0 < rank | float <= 100 %}
    {% do accord.refuse('latency', '`percentile` must be above 0 and at most 100, got ' ~ rank ~ '.') %}
  {% endif %}
  {% set allowed = accord.duration_argument('latency', 'max', max).total_seconds() %}
  {{ return({
    'check': 'latency',
    'measured': accord.percentile(accord.in_scope(accord.seconds_between(*instants)), (rank | float / 100) | round(10)),
    'breach': 'measured > ' ~ allowed,
    'limits': 'max ' ~ max ~ ' (' ~ accord.number_text(allowed) ~ ' seconds)',
    'says': 'percentile ' ~ rank ~ ' of the latency is {measured} seconds',
    'says_null': 'no row has both times',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}
