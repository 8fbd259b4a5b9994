{# High-water marks are kept in the history. Each result holds the `mark` that the rule's next check starts from. #}

{# By rule, the `mark`, `fingerprint`, `all_checked_at` and `rows_behind` of its last result since any reset. #}
{% macro recorded_marks(resource) %}
  {% set question = 'the marks of ' ~ resource.node_id %}
  {% set known = accord.store().warehouse_answers.get(question) %}
  {% set history = none if known else accord.stored_rows(accord.own_table('accord_history')) %}
  {% if not history %}
    {{ return(known.marks if known else {}) }}
  {% endif %}
  {#
    Targets that share a history and a source are told apart by `target_schema`. A high-water mark counts only if all
    rows have been checked since the last reset or failed full check. So a run that overlapped a failure or a rebuild
    can't bring its old mark back.
  #}
  {% set query %}
    with results as (
      select *
      from {{ history }} history
      where node_id = {{ accord.text_literal(resource.node_id) }}
        and relation_name = {{ accord.text_literal(resource.relation_name) }}
    )
    select rule_id, {{ dbt.concat(["'='", 'mark']) }} as found_mark, fingerprint, all_checked_at, rows_behind
    from (
      select rule_id, mark, fingerprint, all_checked_at, rows_behind,
        row_number() over (partition by rule_id order by written_at desc) as recency,
        max(case when checked_from is null then written_at end) over (partition by rule_id) as whole_at,
        max(case when checked_from is null and mark is null then written_at end) over (partition by rule_id) as lost_at
      from results
      where status in ('pass', 'warn', 'fail') and target_schema = {{ accord.text_literal(resource.target_schema) }}
    ) accord_verdicts
    cross join (select max(written_at) as reset_at from results where status = 'reset') accord_resets
    where recency = 1 and mark is not null
      and (reset_at is null or whole_at > reset_at) and (lost_at is null or whole_at > lost_at)
  {% endset %}
  {% set marks = {} %}
  {% for name, mark, fingerprint, all_checked_at, rows_behind in run_query(query).rows | map('list') %}
    {% do marks.update({name: {
      'mark': mark[1:],
      'fingerprint': fingerprint,
      'all_checked_at': accord.moment_text(accord.parse_moment(all_checked_at, 'UTC')),
      'rows_behind': none if rows_behind is none else rows_behind | int,
    }}) %}
  {% endfor %}
  {{ return(accord.remember('warehouse_answers', question, {'marks': marks}).marks) }}
{% endmacro %}


{#
  Adds the high-water marks to one resource's results, and prints which rows were checked. If any rule of the resource
  has failed, no mark moves.
#}
{% macro with_marks(resource, results, now) %}
  {% set has_failed = results | selectattr('status', 'in', ('fail', 'error')) | list %}
  {% set marked, sentences = [], [] %}
  {% for result in results %}
    {% set part = result.part %}
    {% if part and result.status in ('pass', 'warn', 'fail') %}
      {% set moves = part['next_mark'] and not (has_failed or result.breached) %}
      {# An offending row that this run wrote may lie below the high-water mark, so the mark is dropped. #}
      {% set is_lost = result.breached and part['relation'] %}
      {% do marked.append(dict(
        result,
        mark=part.next_mark if moves else none if is_lost else part.get('mark'),
        rows_behind=part.get('next_rows_behind' if moves else 'rows_behind'),
        checked_from=part.get('start'),
        all_checked_at=part.get('all_checked_at') or accord.moment_text(now)
      )) %}
      {% if part['start'] %}
        {% do sentences.append('only rows ' ~ part.words ~ (', or NULL' if part['condition'] else '')
          ~ '. All were last checked at ' ~ part.all_checked_at[:16] ~ ' UTC') %}
      {% elif part['why_all'] %}
        {% do sentences.append('all rows, since ' ~ part.why_all) %}
      {% endif %}
    {% else %}
      {% do marked.append(result) %}
    {% endif %}
  {% endfor %}
  {% for sentence in sentences | unique %}
    {% set count = sentences | select('eq', sentence) | list | length %}
    {% do log('accord: ' ~ resource.label ~ ': ' ~ count ~ (' rule' if count == 1 else ' rules') ~ ' checked '
      ~ sentence ~ '.', info=true) %}
  {% endfor %}
  {{ return(marked) }}
{% endmacro %}


{#
  Resets a model's high-water marks, when an audit is about to publish rows that they do not cover. The reset is written
  to the history now, since a run that is killed after the build would never write it.
#}
{% macro lose_marks(resource, why) %}
  {% set is_news, table = resource.node_id not in accord.store().lost_marks, accord.own_table('accord_history') %}
  {% do accord.remember('lost_marks', resource.node_id, why, replace=false) %}
  {% if is_news and table.is_on and accord.recorded_marks(resource) %}
    {% set result = accord.result(
      {'name': 'new_rows', 'check': 'new_rows'}, 'rows-unchecked' if is_incremental() else 'rebuilt', why,
      status='reset', group_key='marks'
    ) %}
    {% do accord.append_rows(table, accord.history_rows(resource, [result], accord.utc_now()), commits=false) %}
    {# One transaction of DuckDB can't write to two databases. #}
    {% set is_open = accord.dialect().undoes_builds and not target.get(accord.dialect().autocommit_key) %}
    {% if is_open and this.database != table.relation.database %}
      {% do run_query('commit; begin') %}
    {% endif %}
  {% endif %}
{% endmacro %}
