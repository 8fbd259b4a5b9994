{#
  Fails for each key value that repeats. A key with a NULL in it passes.

  fields              the columns of a composite key
  window, time_field  look only at rows whose time_field is within this duration of now
  timezone            the zone of a time column that has none (default UTC)
  unit                s or ms, for a time stored as an epoch
  row_filter          SQL for the rows to check
  tolerance           how many may offend: a number or a percentage of the rows
  monitor             true to record the result and always pass
#}
{% test unique_key(
  model, column_name=none, fields=none, window=none, time_field=none, timezone=none, unit=none,
  row_filter=none, tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('unique_key', kwargs, 'fields, window, time_field, timezone, unit, row_filter, tolerance, monitor') if kwargs %}
  {% set key = accord.key_argument('unique_key', 'column_name', column_name, 'fields', fields) %}
  {% set rows = accord.rows_of('unique_key', model, row_filter) %}
  {% set rule = accord.unique_key_rule(rows, key, window, time_field, timezone, unit) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor)) }}
{% endtest %}
