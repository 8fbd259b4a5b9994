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
  {% set run = dbt.concat(['invocation_id', 'node_id']) %}
  {# Runs are ranked apart by how they ended and on which side of midnight, so every kind of baseline keeps enough. #}
  {% set doomed %}
    format_version = {{ accord.history_format() }} and checked_at < {{ cutoff }} and {{ run }} not in (
      select {{ run }}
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
    )
  {% endset %}
  {% set deleted = run_query('select count(*) as doomed from ' ~ history ~ ' where ' ~ doomed).rows[0][0] | int %}
  {% if deleted and accord.can_delete(history) %}
    {% call statement('accord_prune', auto_begin=true) %}delete from {{ history }} where {{ doomed }}{% endcall %}
    {% do adapter.commit() %}
  {% elif deleted %}
    {% do accord.keep_only(history, 'not (' ~ doomed ~ ')') %}
  {% endif %}
  {% do accord.answer({'deleted': deleted}) %}
{% endmacro %}


{# For storage that can't delete rows. The old table goes only once its copy is in place. #}
{% macro keep_only(table, condition) %}
  {% set kept = table.incorporate(path={'identifier': table.identifier ~ '_kept'}) %}
  {% set old = table.incorporate(path={'identifier': table.identifier ~ '_' ~ invocation_id[:8]}) %}
  {% do run_query('drop table if exists ' ~ kept) %}
  {% do run_query(accord.storing_statement(kept) ~ ' select * from ' ~ table ~ ' where ' ~ condition) %}
  {% do run_query('alter table ' ~ table ~ ' rename to ' ~ old) %}
  {% do run_query('alter table ' ~ kept ~ ' rename to ' ~ table) %}
  {% do run_query('drop table ' ~ old) %}
{% endmacro %}
