{# Counts are comparable when they share a relation, a filter and a grouping. The limits may change freely. #}
{% macro count_series(row_filter, group_by) %}
  {% set filters = [row_filter, model.config.get('where'), group_by] | select | map('trim') | list %}
  {{ return('row_count' ~ (':' ~ local_md5(filters | join('\n')) if filters else '')) }}
{% endmacro %}


{% macro history_of(about, any_relation=false) -%}
  format_version = {{ accord.history_format() }} and node_id = {{ accord.text_literal(about.node_id) }}
  {%- if not any_relation %} and relation_name = {{ accord.text_literal(about.relation_name) }}{% endif %}
{%- endmacro %}


{# By group ('' for none), the median of the last good counts, back to the latest accepted one. #}
{% macro recorded_baselines(node, rule) %}
  {% set other_schema = var('accord_baseline_schema', none) %}
  {% set history = accord.history_relation(other_schema) %}
  {% if not accord.is_checking() or accord.partial_build() or not accord.relation_exists(history) %}
    {{ return({}) }}
  {% endif %}

  {# A count that broke one rule is no baseline for its neighbours, but a warning holds back only warnings. #}
  {% set query %}
    with counts as (
      select * from {{ history }}
      where {{ accord.history_of(accord.describe_node(node), other_schema is not none) }}
        and (series = {{ accord.text_literal(rule.series) }} or rule_id = 'build')
        and checked_at <= {{ accord.moment_literal(accord.utc_now()) }}
        {% if rule.history.before_today -%}
        and (status = 'accepted' or checked_at < {{ accord.moment_literal(accord.period_start('day', 0, 'UTC')) }})
        {%- endif %}
    ),
    good_runs as (
      select invocation_id, max(checked_at) as checked, max(written_at) as written
      from counts
      group by invocation_id
      having count(series) > 0
        and max(case when breached and severity in ('error'{{ ", 'warn'" if rule.severity == 'warn' }}) then 1 else 0 end) = 0
      order by checked desc, written desc
      limit {{ rule.history.count }}
    )
    select {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key, max(measured) as counted,
      max(case when status = 'accepted' then 1 else 0 end) as accepted, invocation_id
    from counts join good_runs using (invocation_id)
    where series is not null
    group by 1, invocation_id, checked, written
    order by checked desc, written desc
  {% endset %}

  {% set counts = {} %}
  {% for row in run_query(query).rows %}
    {% if not loop.first and loop.previtem[2] == 1 and loop.previtem[3] != row[3] %}{% break %}{% endif %}
    {% do counts.setdefault(row[0][1:], []).append(row[1] | int) %}
  {% endfor %}
  {% set medians = {} %}
  {% for key, found in counts.items() %}
    {% set ordered = found | sort %}
    {% set middle_two = ordered[(ordered | length - 1) // 2] + ordered[ordered | length // 2] %}
    {% do medians.update({key: middle_two // 2 ~ ('.5' if middle_two is odd else '')}) %}
  {% endfor %}
  {{ return(medians) }}
{% endmacro %}
