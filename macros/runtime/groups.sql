{# A rule with `group_by`, judged once for each group. #}

{#
  SQL for a row's group as text, such as "=DE". The equals sign keeps a driver from reading the name as a number or
  NULL. Each stored `series` holds a hash of this SQL, so any change to the SQL would lose those baselines.
#}
{% macro group_argument(check, group_by) %}
  {% if group_by is none %}
    {{ return(none) }}
  {% endif %}
  {% set parts = [] %}
  {% for column in accord.list_argument(check, 'group_by', [group_by] if group_by is string else group_by) %}
    {% set text = accord.as_text(accord.name_argument(check, 'group_by', column)) %}
    {% set name -%}
      case when {{ text }} is null then '(null)' when {{ text }} = '' then '(empty)' else {{ text }} end
    {%- endset %}
    {% do parts.extend(["'='" if loop.first else "', '", name]) %}
  {% endfor %}
  {{ return(dbt.concat(parts)) }}
{% endmacro %}


{# The rule's overall result, followed by the result of each group that is breached or serves as a baseline. #}
{% macro check_groups(rule, scope) %}
  {% set most = 10000 %}
  {% set rows = run_query(accord.checking_sql(rule, scope) ~ '\norder by group_key limit ' ~ (most + 1)).rows %}
  {% if rows | length > most %}
    {% do accord.refuse(rule.check, '`group_by` makes more than ' ~ most ~ ' groups. Group by something coarser.') %}
  {% endif %}
  {% if 'history' in rule.baseline or 'relation' in rule.baseline %}
    {% set rows = accord.against_group_baselines(rule, scope, rows) %}
  {% endif %}

  {% set groups = [] %}
  {% for row in rows %}
    {% do groups.extend(accord.judge_row([rule], row, row[3][1:].replace('\u0000', ''))) %}
  {% endfor %}
  {#
    A rule such as freshness must notice a group that disappears. So the list of groups is recorded whenever it changes.
  #}
  {% set series = accord.series_name('groups', rule.check, rule.entry.get('row_filter'), [rule.group_by]) %}
  {% set history = {'series': series, 'runs': 1, 'kept': 'all', 'is_own': true} %}
  {% set runs = accord.recorded_runs(dict(rule, baseline={'history': history}), scope) if rule.needs_number else [] %}
  {% set known, present = runs[0].numbers if runs else {}, {} %}
  {% for group in groups %}
    {% do present.update({group.group_key: true}) %}
  {% endfor %}
  {% for name in known if name and name not in present %}
    {% do groups.append(accord.result(
      rule, 'group-gone', 'it has no rows any more', breached=true, failures=1, group_key=name, can_accept=true
    )) %}
  {% endfor %}

  {% set own = accord.result_of_groups(rule, groups) %}
  {% if rule.needs_number and (present | list | reject('in', known) | list or own.can_accept) %}
    {% for result in [own] + groups %}
      {% do result.update(series=series) %}
    {% endfor %}
  {% endif %}
  {{ return([own] + (groups if own.series or 'history' in rule.baseline else groups | selectattr('breached') | list)) }}
{% endmacro %}


{#
  A rule's overall result, from the results of its groups. If `groups` is only a sample, `counts` gives the number of
  breached groups and the total.
#}
{% macro result_of_groups(rule, groups, counts=none) %}
  {% set broken = groups | selectattr('breached') | list %}
  {% set breaches, total = counts or [broken | length, groups | length] %}
  {% set summary -%}
    {{ breaches }} of {{ total }} groups break the limit
    {%- for group in broken[:5] -%}
      {{ ' (' if loop.first else '; ' }}{{ group.group_key }}: {{ group.message }}{{ ')' if loop.last }}
    {%- endfor -%}
  {%- endset %}
  {% set lacks_number = rule.needs_number and not groups %}
  {% set own = accord.judge(
    rule, none if lacks_number else breaches, total,
    counts_groups=true, problem=summary if total or counts else none
  ) %}
  {% for group in broken if group.reason in ('group-gone', 'baseline-lost') %}
    {% do own.update(reason=group.reason, can_accept=true) %}
  {% endfor %}
  {{ return(own) }}
{% endmacro %}


{# Judges the `rows` again, each against its own group's baseline. A group that has disappeared counts 0 rows. #}
{% macro against_group_baselines(rule, scope, rows) %}
  {% set counts, baselines = {}, {} %}
  {% for row in rows %}
    {% do counts.update({row[3]: row[0]}) %}
  {% endfor %}
  {% if 'history' in rule.baseline %}
    {% for group, count in accord.recorded_baselines(rule, scope).items() if count != '0' %}
      {% do baselines.update({'=' ~ group: count}) %}
    {% endfor %}
  {% else %}
    {% set query %}
      select {{ rule.group_by }} as group_key, count(*) as counted
      from {{ accord.rows_sql(rule.baseline.relation) }}
      group by 1
    {% endset %}
    {% for row in run_query(query).rows %}
      {% do baselines.update({row[0]: row[1]}) %}
    {% endfor %}
  {% endif %}

  {% set judged = [] %}
  {% set all_keys = (baselines | list + counts | list) | unique(case_sensitive=true) | sort(case_sensitive=true) %}
  {% for keys in all_keys | batch(1000) %}
    {% set numbers = [] %}
    {% for key in keys %}
      {% do numbers.append([loop.index, counts.get(key, 0), baselines.get(key, -1)]) %}
    {% endfor %}
    {% set measuring %}
      select place as group_key,
        cast(counted as {{ dbt.type_numeric() }}) as value_1_1,
        cast(nullif(expected, -1) as {{ dbt.type_numeric() }}) as value_1_2
      from ({{ accord.inline_rows(['place', 'counted', 'expected'], numbers) }}) accord_numbers
    {% endset %}
    {% for row in run_query(accord.judging_sql([rule], measuring) ~ '\norder by group_key').rows %}
      {% do judged.append([row[0], row[1], row[2], keys[loop.index0]]) %}
    {% endfor %}
  {% endfor %}
  {{ return(judged) }}
{% endmacro %}
