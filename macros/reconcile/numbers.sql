{# `reconcile` of a number. Each relation is read once, and only the groups that differ come back. #}

{# A query for one relation's number in each group, with the largest `rounding` error that floats could cause. #}
{% macro side_numbers_sql(side, rows, mark, parameters) -%}
  {%- set of, double = parameters.of, accord.dialect().double_type -%}
  {%- set value = 'cast(' ~ side.fields[0] ~ ' as ' ~ double ~ ')' if parameters.floats else side.fields | join -%}
  {%- set total = 'coalesce(sum(' ~ value ~ '), 0)' -%}
  {#- A float can't tell 2^53 + 1 from 2^53, which shows whether the sum is a float. A sum of decimals is exact. -#}
  {%- set rounding -%}
    case when {{ total }} * 0 + 9007199254740993 = 9007199254740992
      then 2.3e-16 * count(*) * {{ 'sum(abs(' ~ value ~ '))' if parameters.floats else 'abs(' ~ total ~ ')' }}
      else 0 end
  {%- endset -%}
  {%- set mean = 'cast(' ~ total ~ ' as ' ~ double ~ ') / nullif(count(' ~ value ~ '), 0)' -%}
  {#- The difference of two whole numbers may not fit their own type. -#}
  {%- set widened = ' + cast(0 as ' ~ dbt.type_numeric() ~ ')' -%}
  {%- set numbers = {
    'rows': ['count(*)', 0],
    'distinct': ['count(distinct ' ~ value ~ ')', 0],
    'sum': [total, rounding],
    'mean': [mean, rounding ~ ' / nullif(count(' ~ value ~ '), 0) + 4.6e-16 * abs(' ~ mean ~ ')'],
    'min': ['min(' ~ value ~ ')' ~ widened, 0],
    'max': ['max(' ~ value ~ ')' ~ widened, 0],
  } -%}
  select
    {%- for column in side.by %}
    {{ column }} as accord_by_{{ loop.index }},
    {%- endfor %}
    {{ mark }} as accord_side, {{ numbers[of][0] }} as accord_number, {{ numbers[of][1] }} as accord_rounding
  from {{ rows }}
  {%- if side.by %}
  group by {{ side.by | join(', ') }}
  {%- endif %}
{%- endmacro %}


{#
  A query with the columns of `judging_sql`. With groups, it gives the first 10,000 groups that differ, or one group if
  none does. Each row also counts all groups and the breached groups.
#}
{% macro compared_numbers_sql(rule, scope) -%}
  {%- set given, limit, by = rule.parameters, rule.limits[0], [] -%}
  {%- for _ in given.here.by -%}
    {%- do by.append('accord_by_' ~ loop.index) -%}
  {%- endfor -%}
  {#- A percentage becomes a share by moving its point, so that a difference exactly at the limit passes. -#}
  {%- set whole, _, decimals = ('000' ~ limit.value).partition('.') -%}
  {%- set number = (whole[:-2] | int) ~ '.' ~ whole[-2:] ~ decimals if limit.whole else limit.value -%}
  {%- set amount = accord.dialect_sql('exact_number', number=number) if number | float != 0 else 0 -%}
  {%- set difference = 'abs(measured_1 - baseline_1)' -%}
  {%- set allowed = amount ~ ' * abs(baseline_1)' if limit.whole else amount -%}
  {%- set verdicts -%}
    select measured_1, baseline_1,
      case
        when sides < 2 or (measured_1 is null) <> (baseline_1 is null) then 1
        when {{ accord.dialect_sql('is_nan', expression='measured_1 - baseline_1') }} then 1
        when {{ difference }} > {{ allowed }} and {{ difference }} - {{ allowed }} > coalesce(rounding, 0) then 1
        else 0
      end as breached_1
      {%- if by %},
      {{ accord.group_argument('reconcile', by) }} as group_key
      {%- endif %}
    from (
      select {{ (by + ['count(distinct accord_side) as sides']) | join(', ') }}, sum(accord_rounding) as rounding,
        max(case when accord_side = 1 then accord_number end) as measured_1,
        max(case when accord_side = 2 then accord_number end) as baseline_1
      from (
        {{ accord.side_numbers_sql(given.here, scope.rows, 1, given) }}
        union all
        {{ accord.side_numbers_sql(given.there, given.there.rows, 2, given) }}
      ) accord_sides
      {%- if by %}
      group by {{ by | join(', ') }}
      {%- endif %}
    ) accord_pairs
  {%- endset -%}

  {%- if not by -%}
    {{ verdicts }}
  {%- else -%}
    select measured_1, baseline_1, breached_1, group_key, all_groups, broken_groups
    from (
      select accord_groups.*, count(*) over () as all_groups, sum(breached_1) over () as broken_groups,
        row_number() over (order by breached_1 desc, group_key) as place
      from ({{ verdicts }}) accord_groups
    ) accord_placed
    where place = 1 or (breached_1 = 1 and place <= 10000)
    order by place
  {%- endif -%}
{%- endmacro %}


{% macro judge_comparison(rule, scope, rows) %}
  {% if not rule.group_by %}
    {{ return(accord.judge_row([rule], rows[0])) }}
  {% endif %}
  {% set broken = [] %}
  {% for row in rows if row[2] == 1 %}
    {% do broken.extend(accord.judge_row([rule], row, row[3][1:].replace('\u0000', ''))) %}
  {% endfor %}
  {% set counts = [rows[0][5] | int, rows[0][4] | int] if rows | length else [0, 0] %}
  {{ return([accord.result_of_groups(rule, broken, counts)] + broken) }}
{% endmacro %}
