{#
  Fails for each row whose text the pattern does not match.

  pattern  a regular expression; it matches anywhere unless anchored
#}
{% test pattern(model, column_name=none, pattern=none, row_filter=none, tolerance=none, monitor=false) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('pattern', kwargs) if kwargs %}
  {% set text = accord.as_text(accord.column_argument('pattern', column_name)) %}
  {% set pattern = accord.text_argument('pattern', 'pattern', pattern) %}
  {#
    A plain pattern can't raise an error on any engine. It has only characters, simple classes and small repeats, as
    ^[A-Z]{2}-\d+$ does.
  #}
  {% set item = '\\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|[A-Za-z0-9_ .@])+-?\\]|\\\\[dws.]|[A-Za-z0-9_ .@:/-]' %}
  {% set is_plain = accord.whole_match('\\^?(?:(?:' ~ item ~ ')(?:[*+?]|[{][0-9]{1,2}[}])?){1,60}[$]?', pattern) %}
  {% set rule = accord.rule(
    model, 'pattern', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='not (' ~ accord.matches(text, pattern) ~ ')', column_name=column_name,
    demand='pattern ' ~ pattern, safe_on='text' if is_plain else none
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
