{# A rule with `group_by`, judged once for each group. #}

{# The group as text. It is never NULL or empty, which the history uses for "no group". #}
{% macro group_key(check, group_by) %}
  {% set parts = [] %}
  {% for column in accord.list_argument(check, 'group_by', [group_by] if group_by is string else group_by) %}
    {% set text = accord.as_text(accord.name_argument(check, 'group_by', column)) %}
    {% do parts.extend(["', '"] if not loop.first else []) %}
    {% do parts.append('case when ' ~ text ~ " is null then '(null)' when " ~ text ~ " = '' then '(empty)' else " ~ text ~ ' end') %}
  {% endfor %}
  {# The prefix keeps a key such as 010 or null from being read as anything but text. #}
  {{ return(dbt.concat(["'='"] + parts)) }}
{% endmacro %}


{# The rule's record, followed by those of its groups. #}
{% macro measure_groups(relation, rule) %}
  {% set most = 10000 %}
  {% set sql = accord.measurement_sql([rule], accord.filtered_rows(relation, rule.filter), false, rule.group_by) %}
  {% set rows = run_query(sql ~ '\norder by group_key limit ' ~ (most + 1)).rows %}
  {% if rows | length > most %}
    {% do accord.refuse(rule.check, '`group_by` makes more than ' ~ most ~ ' groups. Group by something coarser.') %}
  {% endif %}
  {% if 'baselines' in rule or 'other_relation' in rule %}
    {% set rows = accord.against_baselines(rule, rows) %}
  {% endif %}

  {% set groups = [] %}
  {% for row in rows %}
    {% do groups.append(dict(accord.record(rule, row), group_key=row[3][1:].replace('\x00', ''))) %}
  {% endfor %}
  {% set broken = groups | selectattr('breached') | list %}
  {% set examples = [] %}
  {% for group in broken[:5] %}
    {% do examples.append(group.group_key ~ ': ' ~ group.message) %}
  {% endfor %}
  {% set empty_breaks = not groups and 'says_null' in rule %}
  {% set whole = accord.record(rule, [none if empty_breaks else broken | length, groups | length, 1 if broken or empty_breaks else 0]) %}
  {% if groups %}
    {% do whole.update(
      measured=broken | length | string,
      failures=broken | length if whole.status != 'pass' else 0,
      message=broken | length ~ ' of ' ~ groups | length ~ ' groups break the limit' ~ (' (' ~ examples | join('; ') ~ ')' if broken else ''),
    ) %}
  {% endif %}
  {{ return([dict(whole, series=none)] + (groups if 'series' in rule else broken)) }}
{% endmacro %}


{# A group that has a baseline and no rows has a count of 0. #}
{% macro against_baselines(rule, rows) %}
  {% set counts = {} %}
  {% set baselines = {} %}
  {% for key, count in rule.get('baselines', {}).items() if count != '0' %}
    {% do baselines.update({'=' ~ key: count}) %}
  {% endfor %}
  {% if 'other_relation' in rule %}
    {% for row in run_query('select ' ~ rule.group_by ~ ' as group_key, count(*) as counted from ' ~ rule.other_relation ~ ' group by 1').rows %}
      {% do baselines.update({row[0]: row[1]}) %}
    {% endfor %}
  {% endif %}
  {% for row in rows %}
    {% do counts.update({row[3]: row[0]}) %}
  {% endfor %}

  {% set judged = [] %}
  {% set keys = dict(baselines, **counts) | sort(case_sensitive=true) %}
  {% set exact = dbt.type_numeric() %}
  {% for batch in keys | batch(1000) %}
    {% set pairs = [] %}
    {% for key in batch %}
      {% do pairs.append([loop.index, counts.get(key, 0), baselines.get(key, -1)]) %}
    {% endfor %}
    {% set query %}
      select measured, baseline, case when {{ rule.breach }} then 1 else 0 end as breached
      from (
        select place, cast(counted as {{ exact }}) as measured, cast(nullif(expected, -1) as {{ exact }}) as baseline
        from ({{ accord.inline_rows(['place', 'counted', 'expected'], pairs) }}) accord_pairs
      ) accord_groups
      order by place
    {% endset %}
    {% for row in run_query(query).rows %}
      {% do judged.append([row[0], row[1], row[2], batch[loop.index0]]) %}
    {% endfor %}
  {% endfor %}
  {{ return(judged) }}
{% endmacro %}
