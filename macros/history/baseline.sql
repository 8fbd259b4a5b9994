{# By group ('' for none), the median of the last good counts, back to the latest accepted one. #}
{% macro recorded_baselines(rule, scope) %}
  {% set other_schema = var('accord_baseline_schema', none) %}
  {% set is_wanted = (accord.is_checking() or flags.WHICH == 'run-operation') and not accord.partial_build() %}
  {% set can_record = not dbt_version.startswith('1.') or 'operation.accord.accord-on-run-end-0' in graph.nodes %}
  {% if is_wanted and accord.is_checking() and other_schema is none and not can_record %}
    {% do accord.refuse(rule.check, "dbt_project.yml disables Accord's on-run-end hook, so no baseline can be kept."
      ~ ' Under `models`, set `accord: {+enabled: true}`.') %}
  {% endif %}
  {% set history = accord.stored_rows(accord.own_table('accord_history', other_schema)) if is_wanted else none %}
  {% if not history %}
    {{ return({}) }}
  {% endif %}

  {% set wanted, resource, now = rule.baseline.history, accord.describe_node(scope.node), accord.utc_now() %}
  {% set relations = [resource.relation_name] if other_schema is none
    else accord.baseline_relations(history, scope.node, wanted.series, other_schema) %}
  {% if not relations %}
    {{ return({}) }}
  {% endif %}
  {# A count that broke one rule is no baseline for its neighbours, but a warning holds back only warnings. #}
  {% set spoilers = "'error', 'warn'" if rule.severity == 'warn' else "'error'" %}
  {% set query %}
    with counts as (
      select *
      from {{ history }} history
      where node_id = {{ accord.text_literal(resource.node_id) }}
        and relation_name in (
          {%- for name in relations %}{{ accord.text_literal(name) }}{{ ', ' if not loop.last }}{% endfor -%}
        )
        and (series = {{ accord.text_literal(wanted.series) }} or rule_id = 'build')
        and checked_at <= {{ accord.moment_literal(now) }}
        {%- if wanted.before_today %}
        and (status = 'accepted' or checked_at < {{ accord.moment_literal(accord.period_start(now, 'day', 0, 'UTC')) }})
        {%- endif %}
    ),
    good_runs as (
      select invocation_id, max(checked_at) as checked, max(written_at) as written
      from counts
      group by invocation_id
      having count(series) > 0 and max(case when breached and severity in ({{ spoilers }}) then 1 else 0 end) = 0
      order by checked desc, written desc
      limit {{ wanted.runs }}
    )
    select invocation_id, {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key,
      max(measured) as counted, max(case when status = 'accepted' then 1 else 0 end) as accepted
    from counts join good_runs using (invocation_id)
    where series is not null
    group by 1, 2, checked, written
    order by checked desc, written desc
  {% endset %}

  {% set counts = {} %}
  {% set accepted = namespace(run=none) %}
  {% for run, key, count, is_accepted in run_query(query).rows | map('list') %}
    {% if accepted.run is none or accepted.run == run %}
      {% do counts.setdefault(key[1:], []).append(count | string | float | int) %}
      {% set accepted.run = run if is_accepted == 1 else accepted.run %}
    {% endif %}
  {% endfor %}
  {% set medians = {} %}
  {% for group, found in counts.items() %}
    {% set ordered = found | sort %}
    {% set middle_two = ordered[(ordered | length - 1) // 2] + ordered[ordered | length // 2] %}
    {% do medians.update({group: (middle_two // 2) ~ ('.5' if middle_two is odd else '')}) %}
  {% endfor %}
  {{ return(medians) }}
{% endmacro %}


{#
  In the history that `accord_baseline_schema` names, the relations whose counts are the baselines. Targets may
  share that history, and then only a schema's name can tell which of them is meant.
#}
{% macro baseline_relations(history, node, series, history_schema) %}
  {% set query %}
    select distinct relation_name
    from {{ history }} history
    where node_id = {{ accord.text_literal(node.unique_id) }} and series = {{ accord.text_literal(series) }}
  {% endset %}
  {% set by_schema = {} %}
  {% for name in run_query(query).rows | map('first') | map('string') %}
    {% do by_schema.setdefault(name.rpartition('.')[0] | lower, []).append(name) %}
  {% endfor %}

  {% set stated = var('accord_baseline_target_schema', none) %}
  {% if stated is none and by_schema | length < 2 %}
    {% if node.schema | lower in by_schema and target.schema | lower != history_schema | lower %}
      {% do log('accord: the history in ' ~ history_schema ~ " holds only this target's counts of " ~ node.name
        ~ ", so those are its baseline. To wait for another's, set `accord_baseline_target_schema`.", info=true) %}
    {% endif %}
    {{ return(by_schema.values() | first | default([])) }}
  {% endif %}
  {# A model's custom schema follows the target's by default, and in many projects replaces it. #}
  {% set start = (stated or history_schema) | lower %}
  {% set custom = (node.config.get('schema') or '') | lower %}
  {% set found = by_schema.get(start ~ '_' ~ custom) or by_schema.get(custom) or by_schema.get(start) %}
  {% if not found and stated is none %}
    {% do accord.refuse('row_count_delta', 'the baseline of ' ~ node.name ~ ' is ambiguous: the history in '
      ~ history_schema ~ ' holds its counts from the schemas ' ~ by_schema | list | sort | join(', ')
      ~ '. Set the var `accord_baseline_target_schema` to the schema of the target to compare with.') %}
  {% endif %}
  {{ return(found or []) }}
{% endmacro %}
