{#
  Fails if a percentile of the time between two columns is too long.

  start, end  each a column, or {field, timezone, unit}
  percentile  above 0 and up to 100, by nearest rank
  max         a duration
  private     true to keep the latency out of logs and history
#}
{% test latency(model, start=none, end=none, percentile=100, max=none, row_filter=none, monitor=false, private=false) %}
  {% do accord.refuse_unknown('latency', kwargs) if kwargs %}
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
  {% set aggregate = accord.dialect().percentile %}
  {# Without an exact aggregate, equal values are counted first, so that only the distinct ones are sorted. #}
  {% set query -%}
    (
      select min(amount)
      from (
        select amount,
          sum(repeats) over (order by amount rows unbounded preceding) as reached,
          sum(repeats) over () as total
        from (
          select amount, count(*) as repeats
          from (select {{ seconds }} as amount from {rows}) accord_amounts
          where amount is not null
          group by amount
        ) accord_counted
      ) accord_ranked
      where reached * 100 >= {{ accord.dialect_sql('exact_number', number=rank) }} * total
    )
  {%- endset %}
  {% set before_rows, _, after_rows = query.rpartition('{rows}') %}
  {% set rule = accord.rule(
    model, 'latency', row_filter=row_filter, monitor=monitor, private=private,
    measured={'aggregate': aggregate.format(expression='{0}', fraction=(rank | float / 100) | round(10)), 'of': seconds}
      if aggregate else {'query': [before_rows, after_rows]},
    limits=longest.limits, limit_text=longest.text,
    wording='percentile {subject} of the latency is {measured} seconds', wording_if_null='no row has both times',
    subject=rank
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
