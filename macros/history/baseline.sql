{# Counts are comparable when they share a relation and a filter. The limits may change freely. #}
{% macro count_series(row_filter) %}
  {% set filters = [row_filter, model.config.get('where')] | select | map('trim') | list %}
  {{ return('row_count' ~ (':' ~ local_md5(filters | join('\n')) if filters else '')) }}
{% endmacro %}


{% macro history_of(node, any_relation=false) -%}
  format_version = {{ accord.history_format() }} and node_id = {{ accord.text_literal(node.node_id) }}
  {%- if not any_relation %} and relation_name = {{ accord.text_literal(node.relation_name) }}{% endif %}
{%- endmacro %}


{# The median of the last `count` good counts, back to the latest accepted one. None without history. #}
{% macro recorded_baseline(series, count, before_today, monitor) %}
  {% set other_schema = var('accord_baseline_schema', none) %}
  {% set history = accord.history_relation(other_schema) %}
  {% if not accord.runs_tests() or accord.partial_build() or not accord.relation_exists(history) %}
    {{ return(none) }}
  {% endif %}

  {# A count that broke one rule is no baseline for its neighbours, but a warning holds back only warnings. #}
  {% set warns = not monitor and model.config.severity | lower == 'warn' %}
  {% set query %}
    select max(measured) as measured, max(case when status = 'accepted' then 1 else 0 end) as accepted
    from {{ history }}
    where {{ accord.history_of(accord.describe_node(accord.tested_node()), other_schema is not none) }}
      and series = {{ accord.text_literal(series) }}
      and checked_at <= {{ accord.moment_literal(accord.utc_now()) }}
      {% if before_today -%}
      and (status = 'accepted' or checked_at < {{ accord.moment_literal(accord.period_start('day', 0, 'UTC')) }})
      {%- endif %}
    group by invocation_id
    having max(case when breached and severity in ('error'{{ ", 'warn'" if warns }}) then 1 else 0 end) = 0
    order by max(checked_at) desc, max(written_at) desc
    limit {{ count }}
  {% endset %}

  {% set counts = [] %}
  {% for row in run_query(query).rows %}
    {% do counts.append(row[0] | int) %}
    {% if row[1] == 1 %}{% break %}{% endif %}
  {% endfor %}
  {% if not counts %}
    {{ return(none) }}
  {% endif %}
  {% set ordered = counts | sort %}
  {% set middle_two = ordered[(ordered | length - 1) // 2] + ordered[ordered | length // 2] %}
  {{ return(middle_two // 2 ~ ('.5' if middle_two is odd else '')) }}
{% endmacro %}
