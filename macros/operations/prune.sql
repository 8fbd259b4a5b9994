{#
  Deletes results that are older than `keep`, except the row counts that baselines still need.

    dbt run-operation accord.prune --args '{keep: 90 days}'
#}
{% macro prune(keep=none) %}
  {% set cutoff = accord.moment_literal(accord.utc_now() - accord.duration_argument('prune', 'keep', keep)) %}
  {% set history = accord.history_relation() %}
  {% if not accord.history_is_on() %}
    {% do accord.refuse('prune', 'the var `accord_history` is false, so nothing can be deleted.') %}
  {% elif not accord.relation_exists(history) %}
    {{ return(accord.answer({'deleted': 0})) }}
  {% endif %}

  {% set arguments = graph.nodes.values() | map(attribute='test_metadata', default='') | join %}
  {% set longest_median = (modules.re.findall("'median_of': (\\d+)", arguments) | map('int') | list + [1]) | max %}
  {# Runs are ranked apart by how they ended and on which side of midnight, so every kind of baseline keeps enough. #}
  {% set doomed %}
    from {{ history }}
    where format_version = {{ accord.history_format() }} and checked_at < {{ cutoff }} and not exists (
      select 1
      from (
        select node_id, invocation_id,
          row_number() over (partition by node_id, relation_name, series, worst, is_today order by checked desc, written desc) as recency
        from (
          select counts.node_id, counts.relation_name, counts.series, counts.invocation_id,
            max(counts.checked_at) as checked, max(counts.written_at) as written,
            max(case when counts.checked_at >= {{ accord.moment_literal(accord.period_start('day', 0, 'UTC')) }} then 1 else 0 end) as is_today,
            max(case when builds.breached or counts.status = 'fail' then 2 when counts.status = 'warn' then 1 else 0 end) as worst
          from {{ history }} counts
          left join {{ history }} builds
            on builds.invocation_id = counts.invocation_id and builds.node_id = counts.node_id and builds.rule_id = 'build'
          where counts.series is not null
          group by 1, 2, 3, 4
        ) runs
      ) ranked
      where recency <= {{ longest_median }}
        and ranked.node_id = accord_history.node_id and ranked.invocation_id = accord_history.invocation_id
    )
  {% endset %}
  {% set deleted = run_query('select count(*) as doomed ' ~ doomed).rows[0][0] | int %}
  {% call statement('accord_prune', auto_begin=true) %}delete {{ doomed }}{% endcall %}
  {% do adapter.commit() %}
  {% do accord.answer({'deleted': deleted}) %}
{% endmacro %}
