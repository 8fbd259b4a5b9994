{#
  Fails for each row whose text the pattern does not match.

  pattern     a regular expression; it matches anywhere unless anchored
  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test pattern(model, column_name=none, pattern=none, row_filter=none, tolerance=none, monitor=false) %}
  {% do accord.refuse_unknown('pattern', kwargs, 'pattern, row_filter, tolerance, monitor') if kwargs %}
  {% set rule = accord.pattern_rule(accord.column_argument('pattern', column_name), accord.text_argument('pattern', 'pattern', pattern)) %}
  {{ return(accord.test_query(model, rule, row_filter, tolerance, monitor, column_name)) }}
{% endtest %}
