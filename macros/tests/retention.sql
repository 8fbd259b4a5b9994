{#
  Fails if any value is too old.

  max_age   a duration, such as 1 year
  timezone  the zone of a time column that has none (default UTC)
  unit      s or ms, for a time stored as an epoch
  private   true to keep the measured value out of logs and history
#}
{% test retention(
  model, column_name=none, max_age=none, timezone=none, unit=none, private=false, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('retention', kwargs) if kwargs %}
  {% set column = accord.column_argument('retention', column_name) %}
  {% set time = accord.time_column_argument('retention', column, timezone, unit) %}
  {% set longest = accord.longest_argument('retention', 'max_age', max_age) %}
  {% set rule = accord.rule(
    model, 'retention', row_filter=row_filter, monitor=monitor, private=private,
    measured=accord.measured_age(time, 'min'), limits=longest.limits, limit_text=longest.text, safe_on=time.safe_on,
    wording='the oldest {subject} is {measured} seconds old', wording_if_null='{subject} has no value', subject=column
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
