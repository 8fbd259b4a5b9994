{#
  Fails if the newest value is too old, or there is none. A date counts as the end of that day, and a time
  more than a day ahead does not count.

  max_age   a duration, such as 2 hours
  timezone  the zone of a time column that has none (default UTC)
  unit      s or ms, for a time stored as an epoch
  group_by  a column or several, if each group must be fresh. A group that has disappeared fails until `accord accept`
            is run.
  private   true to keep the age out of logs and history
#}
{% test freshness(
  model, column_name=none, max_age=none, timezone=none, unit=none, group_by=none, private=false, row_filter=none,
  monitor=false
) %}
  {% do accord.refuse_unknown('freshness', kwargs) if kwargs %}
  {% set column = accord.column_argument('freshness', column_name) %}
  {% set time = accord.time_column_argument('freshness', column, timezone, unit) %}
  {% set longest = accord.longest_argument('freshness', 'max_age', max_age) %}
  {% set rule = accord.rule(
    model, 'freshness', row_filter=row_filter, monitor=monitor, private=private,
    measured=accord.measured_age(time, 'max'), group_by=accord.group_argument('freshness', group_by),
    limits=longest.limits, needs_number=true, limit_text=longest.text, safe_on=time.safe_on,
    wording='the newest {subject} is {measured} seconds old', wording_if_null='{subject} has no value', subject=column,
    second_look=accord.look_past_future, parameters={'time': time, 'since': none}
  ) %}
  {% set is_one_look = execute and (group_by or accord.reads_ephemeral()) %}
  {{ return(accord.test_query(model, accord.without_future(rule) if is_one_look else rule)) }}
{% endtest %}
