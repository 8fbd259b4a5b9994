{# `start` and `end` are {field, timezone, unit}, or just a column. #}
{% macro latency_rule(rows, start, end, percentile, max) %}
  {% set instants = [] %}
  {% for name, given in (('start', start), ('end', end)) %}
    {% set side = given if given is mapping and 'field' in given else {'field': given} %}
    {% set column = accord.name_argument('latency', name, side.field) %}
    {% do instants.append(accord.time_column_argument('latency', column, side.get('timezone'), side.get('unit'))['last']) %}
  {% endfor %}
  {% set rank = accord.number_argument('latency', 'percentile', percentile) %}
  {% if not 0 < rank | float <= 100 %}
    {% do accord.refuse('latency', '`percentile` must be above 0 and at most 100, got ' ~ rank ~ '.') %}
  {% endif %}
  {% set allowed = accord.duration_argument('latency', 'max', max).total_seconds() %}
  {% set seconds = accord.seconds_between(*instants) %}
  {% set aggregate = accord.percentile(accord.in_scope(seconds), (rank | float / 100) | round(10)) %}
  {{ return({
    'check': 'latency',
    'own_query': not aggregate,
    'measured': aggregate or accord.percentile_query(rows, seconds, rank),
    'breach': 'measured > ' ~ allowed,
    'limits': 'max ' ~ max ~ ' (' ~ accord.number_text(allowed) ~ ' seconds)',
    'says': 'percentile ' ~ rank ~ ' of the latency is {measured} seconds',
    'says_null': 'no row has both times',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}


{# Equal values are counted first, so that only the distinct ones are sorted. #}
{% macro percentile_query(rows, expression, rank) -%}
  (select min(amount) from (
    select amount, sum(repeats) over (order by amount rows unbounded preceding) as reached, sum(repeats) over () as total
    from (
      select amount, count(*) as repeats
      from (select {{ expression }} as amount from {{ rows }}) accord_amounts
      where amount is not null
      group by amount
    ) accord_counted
  ) accord_ranked
  where reached * 100 >= {{ accord.exact_number(rank) }} * total)
{%- endmacro %}
