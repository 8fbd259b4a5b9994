{#
  Deletes results that are older than `keep`, except the row counts that baselines still need.

    dbt run-operation accord.prune --args '{keep: 90 days}'
#}
{% macro prune(keep=none) %}
  {% set now = accord.utc_now() %}
  {% set cutoff = now - accord.duration_argument('prune', 'keep', keep) %}
  {% if not accord.history_is_on() %}
    {% do accord.refuse('prune', 'the var `accord_history` is false, so nothing can be deleted.') %}
  {% endif %}
  {% set table = accord.own_table('accord_history') %}
  {% set history = table.relation %}
  {% if not accord.stored_rows(table) %}
    {{ return(accord.answer({'deleted': 0})) }}
  {% endif %}

  {# The most runs that any test's baseline looks back. If Jinja chooses the number, every run may be needed. #}
  {% set lengths = [1] %}
  {% for node in graph.nodes.values() if (node.get('test_metadata') or {}).get('namespace') == 'accord' %}
    {% set arguments = node.test_metadata.kwargs %}
    {% for entry in [arguments] + arguments.get('rules', {}).values() | list if entry.get('baseline') is mapping %}
      {% set runs = entry.baseline.get('median_of', 1) %}
      {% do lengths.append(runs if runs is integer else 1000000000) %}
    {% endfor %}
  {% endfor %}

  {% set run = dbt.concat(['invocation_id', 'node_id']) %}
  {% set midnight = accord.moment_literal(accord.period_start(now, 'day', 0, 'UTC')) %}
  {# Runs are ranked apart by how they ended and on which side of midnight, so every kind of baseline keeps enough. #}
  {% set doomed %}
    format_version = {{ table['format'] }} and checked_at < {{ accord.moment_literal(cutoff) }} and {{ run }} not in (
      select {{ run }}
      from (
        select node_id, invocation_id,
          row_number() over (
            partition by node_id, relation_name, series, worst, is_today order by checked desc, written desc
          ) as recency
        from (
          select counts.node_id, counts.relation_name, counts.series, counts.invocation_id,
            max(counts.checked_at) as checked,
            max(counts.written_at) as written,
            max(case when counts.checked_at >= {{ midnight }} then 1 else 0 end) as is_today,
            max(case
              when builds.breached or counts.status = 'fail' then 2
              when counts.status = 'warn' then 1
              else 0
            end) as worst
          from {{ history }} counts
          left join {{ history }} builds
            on builds.invocation_id = counts.invocation_id
            and builds.node_id = counts.node_id
            and builds.rule_id = 'build'
          where counts.series is not null
          group by 1, 2, 3, 4
        ) runs
      ) ranked
      where recency <= {{ lengths | max }}
    )
  {% endset %}
  {% set counted = run_query('select count(*) as doomed from ' ~ history ~ ' where ' ~ doomed) %}
  {% set deleted = counted.rows[0][0] | string | int %}
  {% if deleted and accord.can_delete(history) %}
    {% call statement('accord_prune', auto_begin=true) %}
      delete from {{ history }} where {{ doomed }}
    {% endcall %}
    {% do adapter.commit() %}
  {% elif deleted %}
    {% do accord.replace_rows(history, 'select * from ' ~ history ~ ' where not (' ~ doomed ~ ')') %}
  {% endif %}
  {% do accord.answer({'deleted': deleted}) %}
{% endmacro %}


{# For storage that can't change a table in place. The old table goes only once the new one stands. #}
{% macro replace_rows(table, query) %}
  {% set new = table.incorporate(path={'identifier': table.identifier ~ '_kept'}) %}
  {% set old = table.incorporate(path={'identifier': table.identifier ~ '_' ~ invocation_id[-8:]}) %}
  {% do run_query('drop table if exists ' ~ new) %}
  {% do run_query('create table ' ~ new ~ ' ' ~ (accord.trait('table_options') or '') ~ ' as ' ~ query) %}
  {% do run_query('alter table ' ~ table ~ ' rename to ' ~ old) %}
  {% do run_query('alter table ' ~ new ~ ' rename to ' ~ table) %}
  {% do run_query('drop table ' ~ old) %}
{% endmacro %}
