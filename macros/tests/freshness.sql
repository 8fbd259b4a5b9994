{#
  Fails if the newest value is too old, or there is none. A date counts as the end of that day.

  max_age     a duration, such as 2 hours
  timezone    the zone of a time column that has none (default UTC)
  unit        s or ms, for a time stored as an epoch
  group_by    a column or several, if each group must be fresh
  private     true to keep the age out of logs and history
  row_filter  SQL for the rows to check
  monitor     true to record the result and always pass
#}
{% test freshness(model, column_name=none, max_age=none, timezone=none, unit=none, group_by=none, private=false, row_filter=none, monitor=false) %}
  {% do accord.refuse_unknown('freshness', kwargs, 'max_age, timezone, unit, group_by, private, row_filter, monitor') if kwargs %}
  {% set rule = accord.freshness_rule(accord.column_argument('freshness', column_name), max_age, timezone, unit) %}
  {% do rule.update(private=private, group_by=none if group_by is none else accord.group_key('freshness', group_by)) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
