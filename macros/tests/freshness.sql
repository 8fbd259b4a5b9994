{#
  Fails if the newest value is too old, or there is none. A date counts as the end of that day.

  max_age     a duration, such as 2 hours
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test freshness(model, column_name=none, max_age=none, timezone=none, unit=none, row_filter=none, monitor=false) %}
  {% do accord.refuse_unknown('freshness', kwargs, 'max_age, timezone, unit, row_filter, monitor') %}
  {% set rule = accord.freshness_rule(accord.column_argument('freshness', column_name), max_age, timezone, unit) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
