{#
  Fails if a query's one number is outside the bounds, or is missing.

  sql                           the query; {model} is the relation and {field} the column
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  outside                       true if the number must not be within the bounds
  private                       true to keep the number out of logs and history
#}
{% test metric(
  model, sql=none, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, outside=false,
  private=false, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('metric', kwargs) if kwargs %}
  {% set bounds = accord.bounds_argument('metric', min, max, exclusive_min, exclusive_max) %}
  {# Both placeholders are filled in at once, so a column whose name holds "{model}" is not replaced again. #}
  {% set parts = [] %}
  {% for part in modules.re.split('([{](?:model|field)[}])', accord.sql_argument('metric', 'sql', sql, model)) %}
    {% if part == '{field}' %}
      {% do parts.append(accord.column_argument('metric', column_name)) %}
    {% else %}
      {% do parts.append('accord_model' if part == '{model}' else part) %}
    {% endif %}
  {% endfor %}
  {% set rule = accord.rule(
    model, 'metric', row_filter=row_filter, monitor=monitor, private=private,
    measured={'query': ['(with accord_model as (select * from', ') select * from ' ~ parts | join ~ ' accord_metric)']},
    limits=bounds.limits, outside=outside, needs_number=true, limit_text=('outside ' if outside else '') ~ bounds.text,
    wording='the query gave {measured}', wording_if_null='the query gave no row or NULL instead of a number'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
