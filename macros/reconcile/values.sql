{#
  `reconcile` of values: a row for each key that offends, with its `accord_problem` and each side's values as text.

  One join finds the rows that differ, or that only one side has. A row's `accord_side` is 1 if only this relation has
  it, -1 if only the other has, and 0 if both have. The join can't see a key that one side has more often, so keys are
  counted too, but only if the numbers of rows show such a surplus. A NULL key pairs nothing, so those rows cancel out
  only where all their values agree.

  Both filters stand in a `case`, so that a planner expects few rows and does not spend seconds on compiling the query.
#}
{% macro differing_rows_sql(rule, scope) -%}
  {%- set here, there = rule.parameters.here, rule.parameters.there -%}
  {%- set keys, unnamed, nothing = [], [], [] -%}
  {%- for _ in here.by -%}
    {%- do keys.append('key_' ~ loop.index) -%}
  {%- endfor -%}
  {%- for _ in here.fields -%}
    {%- do unnamed.append('unnamed_' ~ loop.index) -%}
    {%- do nothing.append(', null, null, null') -%}
  {%- endfor -%}
  {%- set lacks_key = keys | join(' is null or ') ~ ' is null' -%}

  {%- set sides = [] -%}
  {%- for side, rows, mark in ((here, scope.rows, 1), (there, there.rows, -1)) -%}
    {%- set columns -%}
      select {{ mark }} as accord_side
        {%- for column in side.by %}, {{ column }} as key_{{ loop.index }}{% endfor %}
        {%- for column in side.fields %}, {{ column }} as value_{{ loop.index }}{% endfor %}
      from {{ rows }}
    {%- endset -%}
    {%- do sides.append('(' ~ columns ~ ')') -%}
  {%- endfor -%}

  {%- set counting = '(select count(*) from ' ~ scope.rows ~ ') - (select count(*) from ' ~ there.rows ~ ')' -%}
  {%- set can_ask = accord.can_query_ahead() and not accord.reads_ephemeral() -%}
  {%- set surplus = run_query('select ' ~ counting ~ ' as surplus').rows[0][0] | int if can_ask else counting -%}

  with accord_joined as (
    select coalesce(here.accord_side, 0) + coalesce(there.accord_side, 0) as accord_side
      {%- for key in keys %},
      coalesce(here.{{ key }}, there.{{ key }}) as {{ key }}
      {%- endfor %}
      {%- for _ in here.fields %},
      here.value_{{ loop.index }} as here_{{ loop.index }}, there.value_{{ loop.index }} as there_{{ loop.index }}
      {%- endfor %}
    from {{ sides[0] }} here
    full join {{ sides[1] }} there
      {%- for key in keys %}
      {{ 'on' if loop.first else 'and' }} here.{{ key }} = there.{{ key }}
      {%- endfor %}
    where case when here.accord_side is null or there.accord_side is null
      {%- for _ in here.fields %}
      or here.value_{{ loop.index }} is distinct from there.value_{{ loop.index }}
      {%- endfor %}
      then 1 end = 1
  )

  select
    {%- for column in here.by %}
    key_{{ loop.index }} as {{ column }},
    {%- endfor %}
    case
      when min(abs(accord_side)) = 0 then 'differs'
      when min(accord_side) = 1 then 'only here'
      when max(accord_side) = -1 then 'only there'
      else 'more often on one side'
    end as accord_problem
    {%- for column in here.fields %},
    max(here_{{ loop.index }}) as {{ column }},
    max(there_{{ loop.index }})
      as {{ column[0] ~ 'accord_with_' ~ column[1:] if column[0] in '"`' else 'accord_with_' ~ column }}
    {%- endfor %}
  from (
    select accord_side, {{ keys | join(', ') }}
      {%- for name in unnamed %},
      {{ accord.as_text('here_' ~ loop.index) }} as here_{{ loop.index }},
      {{ accord.as_text('there_' ~ loop.index) }} as there_{{ loop.index }},
      case when {{ lacks_key }} then coalesce(here_{{ loop.index }}, there_{{ loop.index }}) end as {{ name }}
      {%- endfor %}
    from accord_joined
    {#-
      If both sides have as many rows, an extra key implies a missing one, which the join finds. So the keys are counted
      only if the row counts differ, or the rule has a tolerance.
    #}
    {%- if surplus != 0 or rule.limits %}
    union all
    select accord_side, {{ keys | join(', ') }}{{ nothing | join }}
    from (
      select accord_side, {{ keys | join(', ') }} from {{ sides[0] }} here
      union all
      select accord_side, {{ keys | join(', ') }} from {{ sides[1] }} there
    ) accord_keys
    where case when not ({{ lacks_key }}) then 1 end = 1
      {%- if not rule.limits %}
      and {{ surplus }} <> 0
      {%- endif %}
      and {{ surplus }} <> (select coalesce(sum(accord_side), 0) from accord_joined)
    {%- endif %}
  ) accord_found
  group by {{ (keys + unnamed) | join(', ') }}
  having sum(accord_side) <> 0 or min(abs(accord_side)) = 0
{%- endmacro %}
