{#
  Fails if the number of rows has moved too far from a baseline.

  max_decrease, max_increase  rows, or a percentage of the baseline
  baseline                    last_run, previous_day, {median_of: N}, {relation: ref(...)} or {field: COLUMN, per: day}
  group_by                    a column or several, to compare each group's count with its own baseline
  row_filter                  SQL for the rows to check
  monitor                     true to record the result and always pass
#}
{% test row_count_delta(
  model, max_decrease=none, max_increase=none, baseline='last_run', group_by=none, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('row_count_delta', kwargs, 'max_decrease, max_increase, baseline, group_by, row_filter, monitor') if kwargs %}
  {% set group = none if group_by is none else accord.group_key('row_count_delta', group_by) %}
  {% set rule = accord.row_count_delta_rule(max_decrease, max_increase, baseline, row_filter, group) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
