{# By group ('' for none), the median of the last good counts, back to the latest accepted one. #}
{% macro recorded_baselines(rule, scope) %}
  {% set other_schema = var('accord_baseline_schema', none) %}
  {% set is_wanted = accord.is_checking() and not accord.partial_build() %}
  {% set history = accord.stored_rows(accord.own_table('accord_history', other_schema)) if is_wanted else none %}
  {% if not history %}
    {{ return({}) }}
  {% endif %}

  {% set wanted, resource, now = rule.baseline.history, accord.describe_node(scope.node), accord.utc_now() %}
  {# A count that broke one rule is no baseline for its neighbours, but a warning holds back only warnings. #}
  {% set spoilers = "'error', 'warn'" if rule.severity == 'warn' else "'error'" %}
  {% set query %}
    with counts as (
      select *
      from {{ history }} history
      where node_id = {{ accord.text_literal(resource.node_id) }}
        {%- if other_schema is none %}
        and relation_name = {{ accord.text_literal(resource.relation_name) }}
        {%- endif %}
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
