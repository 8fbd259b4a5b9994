{# SQL for a drift rule's statistic. Period 0 is the period that is judged, period 1 the one before, and so on. #}

{#
  of            SQL for one row's value
  aggregate     SQL for the statistic of those values {0}; none where it takes more than one step
  name          the statistic in words
  is_total      true if the statistic of no rows is 0, and not NULL
  shows_values  true if it could be one of the column's values
#}
{% macro drift_statistic(of, column) %}
  {#
    Warehouses disagree about NaN and infinity, and huge numbers overflow when squared. Any such value makes the
    statistic 1e100, which stands for "not finite".
  #}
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


{#
  Rows of (period, statistic), for `count` earlier periods. A period without rows may be missing. Under `group_by`,
  each row ends in its group.

  A distribution has rows of (period, count, value). Each period that has rows comes first, with the value `all`. Then
  come the values of period 0 and, as period 1, those of all earlier periods together. The `limit` is high enough to
  notice more than 1,000 values on either side.
#}
{% macro drift_sql(rule, scope, count=none) -%}
  {%- set given, statistic = rule.parameters, rule.parameters.statistic -%}
  {%- set in_group = ', ' ~ rule.group_by ~ ' as accord_group' if rule.group_by else '' -%}
  {%- set and_group = ', accord_group' if rule.group_by else '' -%}
  {%- set observed -%}
    {%- if given.per -%}
      {%- set periods = accord.drift_periods(rule, scope, count or given.periods) -%}
      {%- set periods = periods | map(attribute='is_within') | list -%}
      select
        case
          {%- for is_within in periods %}
          when {{ is_within }} then {{ loop.index0 }}
          {%- endfor %}
        end as accord_period,
        {{ statistic.of }} as accord_value{{ in_group }}
      from {{ scope.rows }}
      where {{ periods | join('\n        or ') }}
    {%- else -%}
      select 0 as accord_period, {{ statistic.of }} as accord_value{{ in_group }} from {{ scope.rows }}
      {%- if 'relation' in rule.baseline %}
      union all
      select 1, {{ statistic.of }}{{ in_group }} from {{ accord.rows_sql(rule.baseline.relation) }}
      {%- endif %}
    {%- endif -%}
  {%- endset -%}
  {%- set counted -%}
    select accord_period, accord_value, count(*) as repeats{{ and_group }}
    from ({{ observed }}) accord_observed
    group by accord_period, accord_value{{ and_group }}
  {%- endset -%}

  {%- if given.of == 'distribution' -%}
    with accord_counted as ({{ counted }})
    select accord_period, repeats, accord_value{{ and_group }}
    from (
      select 0 as place, accord_period, sum(repeats) as repeats, {{ accord.as_text("'all'") }} as accord_value
        {{- and_group }}
      from accord_counted
      group by accord_period{{ and_group }}
      union all
      select 1, side, sum(repeats), accord_value{{ and_group }}
      from (select least(accord_period, 1) as side, accord_counted.* from accord_counted) accord_sides
      group by side, accord_value{{ and_group }}
    ) accord_shares
    order by place, accord_period
  {%- elif given.of == 'median' -%}
    select accord_period,
      case when max(accord_value) < 1e100 then (
        min(case when reached * 2 >= total then accord_value end)
        + min(case when reached * 2 > total then accord_value end)
      ) / 2 else max(accord_value) end as measured{{ and_group }}
    from (
      select accord_period, accord_value{{ and_group }},
        sum(repeats) over (
          partition by accord_period{{ and_group }} order by accord_value rows unbounded preceding
        ) as reached,
        sum(repeats) over (partition by accord_period{{ and_group }}) as total
      from ({{ counted }}) accord_counted
      where accord_value is not null
    ) accord_ranked
    group by accord_period{{ and_group }}
  {%- else -%}
    select accord_period, {{ statistic.aggregate.format('accord_value') }} as measured{{ and_group }}
    from ({{ observed }}) accord_observed
    group by accord_period{{ and_group }}
  {%- endif %}
  limit {{ 300000 if rule.group_by else 2700 }}
{%- endmacro %}
