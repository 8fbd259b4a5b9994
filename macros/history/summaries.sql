{# The queries behind `read_history`. `results` is a subquery, and `ago` has a literal for each span's start. #}
{% macro summary_queries(results, ago) %}
  {# Each rule's last result and, if that was skipped or could not run, its last pass, warning or failure. #}
  {% set rules %}
    with marks as (
      select node_id, relation_name, rule_id, min(checked_at) as first_checked, max(written_at) as last_seen,
        max(case when status in ('pass', 'warn', 'fail') then written_at end) as last_judged,
        count(case when status in ('warn', 'fail') and checked_at > {{ ago.day }} then 1 end) as recent_breaches
      from {{ results }} results
      group by 1, 2, 3
    )
    select node_id, relation_name, rule_id, status, case when breached then 1 else 0 end as is_breached, failures,
      measured, limits, message, fingerprint, checked_at, written_at, first_checked, recent_breaches, invocation_id,
      {#- Older rows have no `reason`. Their numbers show whether they had a baseline. #}
      coalesce(reason, case when status = 'pass' and series is not null and measured is not null
        and baseline is null and upper_limit is null then 'no-baseline' end) as reason,
      {{ dbt.concat(["'='", 'checked_from']) }} as found_from, all_checked_at
    from {{ results }} results
    join marks using (node_id, relation_name, rule_id)
    where written_at = last_seen or written_at = last_judged
    order by written_at, status desc
  {% endset %}

  {# Each result whose status differs from the rule's previous result, with that previous one. Most rules have none. #}
  {% set turns %}
    {% set by_rule = 'partition by node_id, relation_name, rule_id' %}
    with breached_rules as (
      select distinct node_id, relation_name, rule_id
      from {{ results }} results
      where status in ('warn', 'fail')
    ),
    verdicts as (
      select node_id, relation_name, rule_id, status, checked_at, written_at, limits, fingerprint,
        {%- for column in ('status', 'checked_at', 'limits', 'fingerprint') %}
        lag({{ column }}) over ({{ by_rule }} order by written_at, status desc) as earlier_{{ column }},
        {%- endfor %}
        row_number() over ({{ by_rule }} order by written_at desc, status) as verdicts_since
      from {{ results }} results
      join breached_rules using (node_id, relation_name, rule_id)
      where status in ('pass', 'warn', 'fail')
    )
    select *
    from verdicts
    where status <> coalesce(earlier_status, 'pass')
    order by written_at, status desc
  {% endset %}

  {#
    Each contract's recent runs, as texts of `seconds outcome results build;`. They are the runs since `ago.runs`, the
    last run before those, and any within 30 days of the contract's last run. Warehouses limit a text's length, so each
    text holds 500 runs.
  #}
  {% set runs %}
    with runs as (
      select node_id, relation_name, max(checked_at) as checked, count(*) as result_count,
        max(case when reason = 'built-untested' then 2 when rule_id = 'build' then 1 else 0 end) as build_kind,
        max(case
          when status = 'fail' then 6
          when rule_id = 'build' and status in ('error', 'skipped') then 5
          when status = 'error' then 4
          when status = 'warn' then 3
          when status = 'pass' and rule_id <> 'build' then 2
          when status = 'pass' then 1
          else 0
        end) as outcome
      from {{ results }} results
      where contract is not null
      group by node_id, relation_name, invocation_id
    ),
    placed as (
      select node_id, relation_name, checked, outcome, result_count, build_kind,
        lead(checked) over (partition by node_id, relation_name, least(outcome, 2) order by checked) as next_checked,
        max(checked) over (partition by node_id, relation_name, least(outcome, 2)) as last_checked,
        floor(row_number() over (partition by node_id, relation_name order by checked desc) / 500) as batch
      from runs
      where outcome > 0
    )
    select node_id, relation_name,
      {{ accord.packed_sql('checked', ['outcome', 'result_count', 'build_kind']) }} as packed
    from placed
    where next_checked > {{ ago.runs }} or {{ accord.seconds_between('checked', 'last_checked') }} <= 30 * 86400
    group by node_id, relation_name, batch
  {% endset %}

  {# The last 400 values of each rule that was breached, or has a limit other than "no offending row". #}
  {% set points %}
    with recent as (
      select *
      from {{ results }} results
      where checked_at > {{ ago.chart }} and measured is not null
    ),
    charted as (
      select distinct node_id, relation_name, rule_id
      from recent
      where breached or measured <> 0 or coalesce(baseline, lower_limit, upper_limit) is not null
    ),
    points as (
      select node_id, relation_name, rule_id, checked_at, status, measured, lower_limit, upper_limit,
        rank() over (partition by node_id, relation_name, rule_id order by written_at desc) as recency
      from recent
      join charted using (node_id, relation_name, rule_id)
    )
    select node_id, relation_name, rule_id,
      {{ accord.packed_sql('checked_at', ['recency', 'status', 'measured', 'lower_limit', 'upper_limit']) }} as packed
    from points
    where recency <= 400
    group by 1, 2, 3
  {% endset %}

  {# Each hour, day, week or month that broke a rule, and has not passed it since. #}
  {% set missed %}
    select *
    from (
      select node_id, relation_name, rule_id, period_start, period_end,
        max(case when status = 'pass' then written_at end) as passed_at,
        max(case when status = 'fail' then written_at end) as failed_at,
        max(case when status in ('warn', 'fail') then written_at end) as breached_at
      from {{ results }} results
      where period_start is not null and checked_at > {{ ago.runs }}
      group by 1, 2, 3, 4, 5
    ) periods
    where breached_at is not null and (passed_at is null or passed_at < breached_at)
    order by period_start
  {% endset %}
  {{ return({'rules': rules, 'turns': turns, 'runs': runs, 'points': points, 'missed': missed}) }}
{% endmacro %}


{# The `started` rows of the runs that are still running, or were killed. `history` is from `stored_rows`. #}
{% macro unended_runs_sql(history) %}
  select invocation_id, node_id, relation_name, rule_id, status, checked_at, written_at, reason
  from {{ history }} history
  join (
    select invocation_id
    from {{ history }} history
    group by invocation_id
    having count(case when status not in ('started', 'reset') then 1 end) = 0
  ) accord_runs using (invocation_id)
  where status = 'started'
{% endmacro %}


{# An aggregate that joins rows into one text, since dbt is slow to return many rows. `time` is given in seconds. #}
{% macro packed_sql(time, columns) %}
  {% set seconds = 'floor(' ~ accord.seconds_between(accord.moment_literal(0), time) ~ ')' %}
  {% set parts = [accord.as_text('cast(' ~ seconds ~ ' as ' ~ dbt.type_bigint() ~ ')')] %}
  {% for column in columns %}
    {% do parts.extend(["' '", 'coalesce(' ~ accord.as_text(column) ~ ", '-')"]) %}
  {% endfor %}
  {{ return(dbt.listagg(dbt.concat(parts), "';'")) }}
{% endmacro %}
