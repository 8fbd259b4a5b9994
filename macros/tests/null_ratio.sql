{#
  Fails if the share of NULLs is outside the bounds. An empty table passes.

  min, max                      inclusive bounds, such as 2% or 0.02
  exclusive_min, exclusive_max  exclusive bounds
#}
{% test null_ratio(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, row_filter=none,
  monitor=false
) %}
  {% do accord.refuse_unknown('null_ratio', kwargs) if kwargs %}
  {% set bounds = accord.bounds_argument('null_ratio', min, max, exclusive_min, exclusive_max, only_numbers=false) %}
  {% set limits = [] %}
  {% for limit in bounds.limits %}
    {% set found = accord.whole_match('([0-9]*[.]?[0-9]+(?:e-[0-9]+)?) *(%?)', limit.value | string | trim) %}
    {% set whole = 100 if found and found[2] else 1 %}
    {% if not found or found[1] | float > whole %}
      {% do accord.refuse('null_ratio', '`' ~ limit.name ~ '` must be a share such as 2% or 0.02, got '
        ~ limit.value ~ '.') %}
    {% endif %}
    {% do limits.append(dict(limit, value=found[1], whole=whole)) %}
  {% endfor %}
  {% set column = accord.column_argument('null_ratio', column_name) %}
  {% set rule = accord.rule(
    model, 'null_ratio', row_filter=row_filter, monitor=monitor,
    measured={'count': column ~ ' is null'}, baseline={'count': none},
    limits=limits, limit_text=bounds.text, idle_under=[], safe_on='any',
    wording='{measured} of {baseline} rows have no {subject}', subject=column
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
