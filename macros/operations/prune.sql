{#
  Deletes results that are older than `keep`, except those that baselines and `accord status` still need.

    dbt run-operation accord.prune --args '{keep: 90 days}'
#}
{% macro prune(keep=none) %}
  {% set now = accord.utc_now() %}
  {% set cutoff = now - accord.duration_argument('prune', 'keep', keep) %}
  {% set table = accord.own_table('accord_history') %}
  {% if not table.is_on %}
    {% do accord.refuse('prune', 'the var `accord_history` is false, so nothing can be deleted.') %}
  {% endif %}
  {% set history = table.relation %}
  {% if not accord.stored_rows(table) %}
    {{ return(accord.answer({'deleted': 0})) }}
  {% endif %}

  {# The most runs that any test's baseline looks back. If Jinja chooses the number, every run may be needed. #}
  {% set lengths, seasons = [1], [] %}
  {% for node in graph.nodes.values() %}
    {% set called = node.get('test_metadata') or (node.config.get('meta') or {}).get('accord_scan') or {} %}
    {% for entry in (accord.entries_of(node) if called.get('namespace') == 'accord' else []) %}
      {% set runs = entry.baseline.get('median_of', 1) if entry.get('baseline') is mapping
        else entry.get('periods', 8) if entry.get('test') == 'drift' else 1 %}
      {% do lengths.append(runs if runs is integer else 1000000000) %}
      {% do seasons.append(entry.season) if entry.get('season') %}
    {% endfor %}
  {% endfor %}

  {% set run = dbt.concat(['invocation_id', 'node_id']) %}
  {% set midnight = accord.moment_literal(accord.period_start(now, 'day', 0, 'UTC')) %}
  {% set apart = ['node_id', 'relation_name', 'series', 'worst', 'awaits_tests'] %}
  {% for season in seasons | unique %}
    {% do apart.append(accord.season_cycle(season, 'checked').sql) %}
  {% endfor %}
  {#
    Runs are ranked separately by how they ended, by season and by whether they are today's, so that every kind of
    baseline keeps enough runs. A `dbt run` that awaits its tests is ranked separately too, since a baseline counts it
    and its `dbt test` as one run.
  #}
  {% set baseline_runs %}
    (
      select {{ run }}
      from (
        select node_id, invocation_id, series,
          row_number() over (
            partition by {{ apart | join(', ') }}, is_today order by checked desc, written desc
          ) as recency,
          row_number() over (partition by {{ apart | join(', ') }} order by checked, written) as seniority
        from (
          select counts.node_id, counts.relation_name, counts.series, counts.invocation_id,
            max(counts.checked_at) as checked,
            max(counts.written_at) as written,
            max(case when counts.checked_at >= {{ midnight }} then 1 else 0 end) as is_today,
            max(case when builds.reason = 'built-untested' then 1 else 0 end) as awaits_tests,
            max(case
              when counts.status = 'accepted' and counts.check_name = 'drift' then 4
              when builds.breached or counts.status = 'fail' then 3
              when counts.status = 'warn' then 2
              when counts.breached and counts.check_name = 'drift' then 1
              else 0
            end) as worst
          from {{ history }} counts
          left join {{ accord.stored_rows(table) }} builds
            on builds.invocation_id = counts.invocation_id
            and builds.node_id = counts.node_id
            and builds.rule_id = 'build'
          where counts.series is not null
          group by 1, 2, 3, 4
        ) runs
      ) ranked
      where recency <= {{ lengths | max }} or (seniority = 1 and series like 'drift_accepted%')
    )
  {% endset %}
  {# Keep each rule's last results, and each run that never ended. Otherwise an old pass could look current. #}
  {% set result = dbt.concat(['invocation_id', 'node_id', 'rule_id', 'status']) %}
  {% set last_results %}
    (
      select {{ result }}
      from (
        select invocation_id, node_id, rule_id, status,
          rank() over (
            partition by node_id, relation_name, rule_id,
              case when status in ('pass', 'warn', 'fail') then 'verdict' else status end
            order by coalesce(observed_at, written_at) desc
          ) as recency
        from {{ accord.stored_rows(table) }} history
        where group_key is null or status = 'reset'
      ) ranked
      where recency = 1
      union all
      select {{ result }} from ({{ accord.unended_runs_sql(accord.stored_rows(table)) }}) accord_unended
    )
  {% endset %}
  {# An old row with a high-water mark is not kept as a baseline, since it would outlast the rows that reset it. #}
  {% set unless_marked = run if 'mark' in accord.missing_columns(table)
    else 'case when mark is null then ' ~ run ~ " else '' end" %}
  {% set is_old = 'format_version = ' ~ table['format'] ~ ' and checked_at < ' ~ accord.moment_literal(cutoff) %}
  {% set doomed %}
    {{ is_old }}
    and {{ unless_marked }} not in {{ baseline_runs }}
    and {{ result }} not in {{ last_results }}
  {% endset %}
  {% set counted = run_query('select count(*) as doomed from ' ~ history ~ ' where ' ~ doomed) %}
  {% set deleted = counted.rows[0][0] | string | int %}
  {% if deleted and accord.can_delete_from(history) %}
    {% call statement('accord_prune', auto_begin=true) %}
      {%- if accord.dialect().deletes_by_merge %}
        {%- set key = dbt.concat([result, unless_marked]) %}
      merge into {{ history }} accord_stored
      using (select distinct {{ key }} as accord_key from {{ history }} where {{ doomed }}) accord_doomed
        on {{ is_old }} and {{ key }} = accord_doomed.accord_key
      when matched then delete
      {%- else %}
      delete from {{ history }} where {{ doomed }}
      {%- endif %}
    {% endcall %}
    {% do adapter.commit() %}
  {% elif deleted %}
    {#
      This storage can't delete rows, so the table is copied. The old table is dropped only after the rows that other
      runs added meanwhile have been copied too.
    #}
    {% set new = history.incorporate(path={'identifier': history.identifier ~ '_kept'}) %}
    {% set old = history.incorporate(path={'identifier': history.identifier ~ '_' ~ invocation_id[-8:]}) %}
    {% do accord.send('drop table if exists ' ~ new) %}
    {% do accord.send('create table ' ~ new ~ ' ' ~ accord.dialect().table_options
      ~ ' as select * from ' ~ history ~ ' where not (' ~ doomed ~ ')') %}
    {% do accord.prepare_table(dict(table, relation=new), []) %}
    {% do accord.send('alter table ' ~ history ~ ' rename to ' ~ old) %}
    {% do accord.send('alter table ' ~ new ~ ' rename to ' ~ history) %}
    {% set added_meanwhile %}
      insert into {{ history }}
      select *
      from {{ old }}
      where (checked_at >= {{ accord.moment_literal(cutoff) }} or status = 'accepted')
        and written_at >= {{ accord.moment_literal(accord.utc_now(is_real=true) - 86400000000) }}
        and {{ result }} not in (select {{ result }} from {{ history }})
    {% endset %}
    {% do accord.send(added_meanwhile) %}
    {% do accord.send('drop table ' ~ old) %}
  {% endif %}
  {% do accord.answer({'deleted': deleted}) %}
{% endmacro %}
