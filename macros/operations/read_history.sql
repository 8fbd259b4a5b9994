{# For `accord status`, `notify` and `report`. The warehouse aggregates, and only summaries come back. #}
{% macro read_history(days=0) %}
  {% set relations = {} %}
  {% for resource in accord.described_resources() %}
    {% do relations.update({resource.node_id: resource.relation_name}) %}
  {% endfor %}
  {% set now, ago = accord.utc_now(), {} %}
  {% for span, length in (('day', 1), ('month', 30), ('chart', days)) %}
    {% do ago.update({span: accord.moment_literal(now - length * 86400000000)}) %}
  {% endfor %}
  {% do accord.answer({'kind': 'context', 'now': accord.moment_text(now), 'relations': relations}) %}

  {% set history = accord.stored_rows(accord.own_table('accord_history')) %}
  {% if history %}
    {% set results %}
      (select * from {{ history }} history where group_key is null and status <> 'accepted')
    {% endset %}
    {% do accord.answer_rows('rules', accord.latest_results_sql(results, ago)) %}
    {% do accord.answer_rows('runs', accord.turning_points_sql(results, ago)) %}
    {% if days %}
      {% do accord.answer_rows('days', accord.daily_results_sql(results, ago)) %}
    {% endif %}
  {% endif %}
  {% set alerts = accord.stored_rows(accord.own_table('accord_alerts')) %}
  {% if alerts %}
    {% set latest_alerts %}
      select subject, destination, state
      from (
        select subject, destination, state,
          row_number() over (partition by subject, destination order by written_at desc) as recency
        from {{ alerts }} alerts
      ) accord_alerts
      where recency = 1
    {% endset %}
    {% do accord.answer_rows('alerts', latest_alerts) %}
  {% endif %}
{% endmacro %}


{# Each value goes as text, or as null. #}
{% macro answer_rows(kind, sql) %}
  {% set table = run_query(sql) %}
  {% for batch in table.rows | batch(2000) %}
    {% set rows = [] %}
    {% for row in batch %}
      {% set texts = [] %}
      {% for value in row %}
        {% do texts.append(none if value is none else value | string) %}
      {% endfor %}
      {% do rows.append(texts) %}
    {% endfor %}
    {% do accord.answer({'kind': kind, 'columns': table.column_names | map('lower') | list, 'rows': rows}) %}
  {% endfor %}
{% endmacro %}


{# Each rule's last result and, if that was skipped, its last verdict, with how long the verdict has held. #}
{% macro latest_results_sql(results, ago) %}
  {% set never = accord.moment_literal(0) %}
  with marks as (
    select node_id, relation_name, rule_id, max(written_at) as last_seen,
      {%- for status in ('pass', 'warn', 'fail') %}
      max(case when status = '{{ status }}' then written_at else {{ never }} end) as last_{{ status }},
      {%- endfor %}
      count(case when status in ('warn', 'fail') and checked_at > {{ ago.day }} then 1 end) as recent_breaches
    from {{ results }} results
    group by 1, 2, 3
  ),
  streaks as (
    select node_id, relation_name, rule_id, min(checked_at) as since,
      count(distinct case when written_at > last_pass then invocation_id end) as breaches_in_a_row
    from {{ results }} results join marks using (node_id, relation_name, rule_id)
    where (status = 'pass' and written_at > greatest(last_warn, last_fail))
      or (status in ('warn', 'fail') and written_at > last_pass)
    group by 1, 2, 3
  )
  select node_id, relation_name, rule_id, status, failures, measured, baseline, limits, message, checked_at,
    since, breaches_in_a_row, recent_breaches
  from {{ results }} results
  join marks using (node_id, relation_name, rule_id)
  left join streaks using (node_id, relation_name, rule_id)
  where written_at = last_seen or written_at = greatest(last_pass, last_warn, last_fail)
  order by written_at, status desc
{% endmacro %}


{# The runs at which a relation broke or recovered, and its last run, each with the recent totals. #}
{% macro turning_points_sql(results, ago) %}
  with runs as (
    select node_id, relation_name, invocation_id, max(checked_at) as checked, max(written_at) as written,
      max(case when status = 'fail' then 1 else 0 end) as broken
    from {{ results }} results
    where status = 'fail' or (status in ('pass', 'warn') and rule_id <> 'build')
    group by 1, 2, 3
  ),
  compared as (
    select node_id, relation_name, checked, written, broken,
      lag(broken) over (partition by node_id, relation_name order by written) as was_broken,
      max(written) over (partition by node_id, relation_name) as last_written,
      {%- for name in ('month', 'day') %}
      sum(case when checked > {{ ago[name] }} then 1 else 0 end)
        over (partition by node_id, relation_name) as runs_in_{{ name }},
      sum(case when checked > {{ ago[name] }} then broken else 0 end)
        over (partition by node_id, relation_name) as broken_in_{{ name }}{{ ',' if not loop.last }}
      {%- endfor %}
    from runs
  )
  select node_id, relation_name, checked, broken, runs_in_month, broken_in_month, runs_in_day, broken_in_day
  from compared
  where broken <> coalesce(was_broken, 0) or written = last_written
  order by written
{% endmacro %}


{# One row for each relation, with `day passed warned failed rows` for each day. #}
{% macro daily_results_sql(results, ago) %}
  {% set parts = [accord.as_text('checked_on')] %}
  {% for column in ('passed', 'warned', 'failed', 'counted') %}
    {% do parts.extend(["' '", 'coalesce(' ~ accord.as_text(column) ~ ", '-')"]) %}
  {% endfor %}
  select node_id, relation_name, {{ dbt.listagg(dbt.concat(parts), "';'") }} as days
  from (
    select node_id, relation_name, cast(checked_at as date) as checked_on,
      count(case when status = 'pass' and rule_id <> 'build' then 1 end) as passed,
      count(case when status = 'warn' then 1 end) as warned,
      count(case when status = 'fail' then 1 end) as failed,
      cast(coalesce(
        min(case when series = 'row_count' then measured end),
        max(case when check_name = 'row_count' then measured end)
      ) as {{ dbt.type_bigint() }}) as counted
    from {{ results }} results
    where checked_at > {{ ago.chart }}
    group by 1, 2, 3
  ) daily
  group by 1, 2
{% endmacro %}
