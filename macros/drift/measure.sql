{# SQL for a drift rule's statistic. Period 0 is the one that is judged, and the higher ones are earlier. #}

{#
  of            SQL for one row's value
  aggregate     SQL for the statistic of those values {0}; none where it takes more than one step
  name          the statistic in words
  is_total      true if it is 0 without rows, and not missing
  shows_values  true if it could be one of the column's values
#}
{% macro drift_statistic(of, column) %}
  {# Warehouses disagree about NaN and infinity, and squares overflow. So these make a statistic 1e100. #}
  {% set double = 'cast(' ~ column ~ ' as ' ~ accord.dialect().double_type ~ ')' %}
  {% set number -%}
    case when abs({{ double }}) < 1e100 then {{ double }} when {{ column }} is not null then 1e100 end
  {%- endset %}
  {% set if_finite = 'case when max({0}) >= 1e100 then 1e100 else ' %}
  {% set is_null = 'cast(case when ' ~ column ~ ' is null then 1 else 0 end as ' ~ accord.dialect().double_type ~ ')' %}
  {% set statistics = {
    'rows': ['1', 'count({0})', 'the number of rows'],
    'mean': [number, if_finite ~ 'avg({0}) end', 'the mean of '],
    'median': [number, none, 'the median of '],
    'stddev': [number, if_finite ~ 'stddev_samp({0}) end', 'the standard deviation of '],
    'sum': [number, if_finite ~ 'coalesce(sum({0}), 0) end', 'the sum of '],
    'min': [number, if_finite ~ 'min({0}) end', 'the lowest '],
    'max': [number, if_finite ~ 'max({0}) end', 'the highest '],
    'null_ratio': [is_null, 'avg({0})', 'the share of NULLs in '],
    'distinct': [column, 'count(distinct {0})', 'the number of distinct values of '],
    'distribution': [accord.group_argument('drift', column) if of == 'distribution', none, 'the distribution of '],
  } %}
  {% if of is not string or of not in statistics %}
    {% do accord.refuse('drift', '`of` must be one of ' ~ statistics | list | join(', ') ~ ', got ' ~ of ~ '.') %}
  {% endif %}
  {% set value, aggregate, name = statistics[of] %}
  {{ return({
    'of': value, 'aggregate': aggregate, 'name': name ~ (column or ''),
    'is_total': of in ('rows', 'sum', 'distinct'), 'shows_values': value == number,
  }) }}
{% endmacro %}


{# The periods that are read, back to an accepted one. Each has a `label`, and SQL: `is_within` and `is_before_end`. #}
{% macro drift_periods(rule, scope) %}
  {% set given, time = rule.parameters, rule.parameters.time %}
  {% set question = ['periods', accord.running_node().unique_id, rule.name] | join(' ') %}
  {% set known = accord.store().warehouse_answers.get(question) %}
  {% if known %}
    {{ return(known) }}
  {% endif %}
  {% set can_ask = accord.can_query_ahead() or flags.WHICH == 'validate' %}
  {% set column = accord.stored_column(scope, time) if can_ask else {'kind': none} %}
  {% if column.kind == 'date' and given.per == 'hour' %}
    {% do accord.refuse('drift', time.column ~ ' is a date, which has no hours. Use `per: day`.') %}
  {% endif %}
  {% set is_bare = column.kind and (column.kind == 'whole') == (time.unit is not none) %}
  {% set value = time.column if is_bare else accord.instant_sql(time, 'first') %}

  {% set accepted = accord.recorded_runs(rule, scope) %}
  {% set earliest = accord.period_start(accepted[0].checked_at, given.per, 1, time.timezone) if accepted else none %}

  {% set periods = [] %}
  {% for start, end in accord.last_periods(given.per, given.periods + 1, time.timezone, given.season) %}
    {% set bounds = [] %}
    {% for moment in (start, end) %}
      {% do bounds.append(
        accord.stored_literal(column, accord.stored_time(column, moment)).sql if is_bare
        else accord.moment_literal(moment)
      ) %}
    {% endfor %}
    {# When clocks go back, a column without a zone shows two hours as one. #}
    {% if bounds[0] != bounds[1] and (not periods or earliest is none or start >= earliest) %}
      {% set wall = accord.moment_text(start + accord.utc_offset(start, time.timezone)) %}
      {% do periods.append({
        'label': wall[:16] if given.per == 'hour' else wall[:10],
        'is_within': '(' ~ value ~ ' >= ' ~ bounds[0] ~ ' and ' ~ value ~ ' < ' ~ bounds[1] ~ ')',
        'is_before_end': value ~ ' < ' ~ bounds[1],
      }) %}
    {% endif %}
  {% endfor %}
  {# The clock moves on, and the query and its verdict must mean the same periods. #}
  {{ return(accord.remember('warehouse_answers', question, periods)) }}
{% endmacro %}


{#
  Rows of (period, statistic). A period without rows may be missing.

  A distribution has rows of (period, count, value). Each period that has rows comes first, with the value `all`.
  Then come the values of period 0 and, as period 1, those of all earlier periods together. The limit leaves room
  to see that one side has more than 1,000.
#}
{% macro drift_sql(rule, scope) -%}
  {%- set given, statistic = rule.parameters, rule.parameters.statistic -%}
  {%- set observed -%}
    {%- if given.per -%}
      {%- set periods = accord.drift_periods(rule, scope) | map(attribute='is_within') | list -%}
      select
        case
          {%- for is_within in periods %}
          when {{ is_within }} then {{ loop.index0 }}
          {%- endfor %}
        end as accord_period,
        {{ statistic.of }} as accord_value
      from {{ scope.rows }}
      where {{ periods | join('\n        or ') }}
    {%- else -%}
      select 0 as accord_period, {{ statistic.of }} as accord_value from {{ scope.rows }}
      {%- if 'relation' in rule.baseline %}
      union all
      select 1, {{ statistic.of }} from {{ accord.rows_sql(rule.baseline.relation) }}
      {%- endif %}
    {%- endif -%}
  {%- endset -%}
  {%- set counted -%}
    select accord_period, accord_value, count(*) as repeats
    from ({{ observed }}) accord_observed
    group by accord_period, accord_value
  {%- endset -%}

  {%- if given.of == 'distribution' -%}
    with accord_counted as ({{ counted }})
    select accord_period, repeats, accord_value
    from (
      select 0 as place, accord_period, sum(repeats) as repeats, {{ accord.as_text("'all'") }} as accord_value
      from accord_counted
      group by accord_period
      union all
      select 1, side, sum(repeats), accord_value
      from (select least(accord_period, 1) as side, repeats, accord_value from accord_counted) accord_sides
      group by side, accord_value
    ) accord_shares
    order by place, accord_period
    limit 2300
  {%- elif given.of == 'median' -%}
    select accord_period,
      case when max(accord_value) < 1e100 then (
        min(case when reached * 2 >= total then accord_value end)
        + min(case when reached * 2 > total then accord_value end)
      ) / 2 else max(accord_value) end as measured
    from (
      select accord_period, accord_value,
        sum(repeats) over (partition by accord_period order by accord_value rows unbounded preceding) as reached,
        sum(repeats) over (partition by accord_period) as total
      from ({{ counted }}) accord_counted
      where accord_value is not null
    ) accord_ranked
    group by accord_period
  {%- else -%}
    select accord_period, {{ statistic.aggregate.format('accord_value') }} as measured
    from ({{ observed }}) accord_observed
    group by accord_period
  {%- endif -%}
{%- endmacro %}
