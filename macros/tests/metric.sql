{#
  Fails if a query's one number is outside the bounds, or is missing.

  sql                           the query; {model} is the relation and {field} the column
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  outside                       true if the number must not be within the bounds
  private                       true to keep the number out of logs and history
  row_filter                    SQL for the rows to check
  monitor                       true to record the result and always pass
#}
{% test metric(
  model, sql=none, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, outside=false,
  private=false, row_filter=none, monitor=false
) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('metric', kwargs,
      'sql, min, max, exclusive_min, exclusive_max, outside, private, row_filter, monitor') %}
  {% endif %}
  {% set bounds = accord.bounds_argument('metric', min, max, exclusive_min, exclusive_max) %}
  {# The placeholders are filled in one pass, so that a column's name is never read as one. #}
  {% set parts = [] %}
  {% for part in modules.re.split('([{](?:model|field)[}])', accord.sql_argument('metric', 'sql', sql)) %}
    {% if part == '{field}' %}
      {% do parts.append(accord.column_argument('metric', column_name)) %}
    {% else %}
      {% do parts.append('accord_model' if part == '{model}' else part) %}
    {% endif %}
  {% endfor %}
  {% set rule = accord.rule(
    model, 'metric', row_filter=row_filter, monitor=monitor, private=private,
    measured={'query': accord.metric_sql}, parameters={'query': parts | join},
    limits=bounds.limits, outside=outside, needs_number=true, limit_text=('outside ' if outside else '') ~ bounds.text,
    wording='the query gave {measured}', wording_if_null='the query gave no row or NULL instead of a number'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro metric_sql(rule, scope) -%}
  (
    with accord_model as (select * from {{ scope.rows }})
    select * from {{ rule.parameters.query }} accord_metric
  )
{%- endmacro %}
