{#
  Fails if a percentile of the time between two columns is too long.

  start, end  each a column, or {field, timezone, unit}
  percentile  above 0 and up to 100, by nearest rank
  max         a duration
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
  private     true to keep the latency out of logs and history
#}
{% test latency(model, start=none, end=none, percentile=100, max=none, row_filter=none, monitor=false, private=false) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('latency', kwargs, 'start, end, percentile, max, row_filter, monitor, private') %}
  {% endif %}
  {% set instants = [] %}
  {% for name, given in (('start', start), ('end', end)) %}
    {% set side = given if given is mapping and 'field' in given else {'field': given} %}
    {% set column = accord.name_argument('latency', name, side.field) %}
    {% set time = accord.time_column_argument('latency', column, side.get('timezone'), side.get('unit')) %}
    {% do instants.append(accord.instant_sql(time, 'last')) %}
  {% endfor %}
  {% set rank = accord.number_argument('latency', 'percentile', percentile) %}
  {% if rank | float <= 0 or rank | float > 100 %}
    {% do accord.refuse('latency', '`percentile` must be above 0 and at most 100, got ' ~ rank ~ '.') %}
  {% endif %}
  {% set longest = accord.longest_argument('latency', 'max', max) %}
  {% set seconds = accord.seconds_between(instants[0], instants[1]) %}
  {% set has_aggregate = accord.percentile('1', 1) is not none %}
  {% set rule = accord.rule(
    model, 'latency', row_filter=row_filter, monitor=monitor, private=private,
    measured={'aggregate': accord.percentile_sql, 'of': seconds} if has_aggregate else {'query': accord.latency_sql},
    parameters={'seconds': seconds, 'rank': rank},
    limits=longest.limits, limit_text=longest.text,
    wording='percentile {subject} of the latency is {measured} seconds', wording_if_null='no row has both times',
    subject=rank
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro percentile_sql(rule, value) %}
  {{ return(accord.percentile(value, (rule.parameters.rank | float / 100) | round(10))) }}
{% endmacro %}


{# Without an exact aggregate, equal values are counted first, so that only the distinct ones are sorted. #}
{% macro latency_sql(rule, scope) -%}
  (
    select min(amount)
    from (
      select amount,
        sum(repeats) over (order by amount rows unbounded preceding) as reached,
        sum(repeats) over () as total
      from (
        select amount, count(*) as repeats
        from (select {{ rule.parameters.seconds }} as amount from {{ scope.rows }}) accord_amounts
        where amount is not null
        group by amount
      ) accord_counted
    ) accord_ranked
    where reached * 100 >= {{ accord.exact_number(rule.parameters.rank) }} * total
  )
{%- endmacro %}
