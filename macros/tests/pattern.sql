{#
  Fails for each row whose text the pattern does not match.

  pattern     a regular expression; it matches anywhere unless anchored
  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test pattern(model, column_name=none, pattern=none, row_filter=none, tolerance=none, monitor=false) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('pattern', kwargs, 'pattern, row_filter, tolerance, monitor') %}
  {% endif %}
  {% set text = accord.as_text(accord.column_argument('pattern', column_name)) %}
  {% set rule = accord.rule(
    model, 'pattern', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='not (' ~ accord.matches(text, accord.text_argument('pattern', 'pattern', pattern)) ~ ')',
    column_name=column_name
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
