{#
  Fails for each row whose text is not in the format.

  format      uuid, email, uri, ipv4, date or date-time
  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test format(model, column_name=none, format=none, row_filter=none, tolerance=none, monitor=false) %}
  {% do accord.refuse_unknown('format', kwargs, 'format, row_filter, tolerance, monitor') if kwargs %}
  {% set rule = accord.format_rule(accord.column_argument('format', column_name), format) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
