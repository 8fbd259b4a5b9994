{#
  Fails for each row whose text is not in the format.

  format  uuid, email, uri, ipv4, date or date-time
#}
{% test format(model, column_name=none, format=none, row_filter=none, tolerance=none, monitor=false) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('format', kwargs) if kwargs %}
  {% set octet = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])' %}
  {% set label = '[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?' %}
  {% set atom = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+" %}
  {% set leap_year = '([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)' %}
  {% set month_and_day = '((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)' %}
  {% set date = '([0-9]{4}-' ~ month_and_day ~ '|' ~ leap_year ~ '-02-29)' %}
  {% set hour = '([01][0-9]|2[0-3])' %}
  {% set time = hour ~ ':[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?' %}
  {% set patterns = {
    'uuid': '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}',
    'email': atom ~ '([.]' ~ atom ~ ')*@' ~ label ~ '([.]' ~ label ~ ')+',
    'uri': "[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\\[\\]-]|%[0-9a-fA-F]{2})+",
    'ipv4': octet ~ '([.]' ~ octet ~ '){3}',
    'date': date,
    'date-time': date ~ '[Tt ]' ~ time ~ '([Zz]|[+-]' ~ hour ~ '(:?[0-5][0-9])?)?',
  } %}
  {% if format is not string or format not in patterns %}
    {% do accord.refuse('format', '`format` must be one of ' ~ patterns | join(', ') ~ ', got ' ~ format ~ '.') %}
  {% endif %}
  {% set text = accord.as_text(accord.column_argument('format', column_name)) %}
  {# A regex engine that backtracks can raise an error on a long value. RE2 and Tcl's engine never do. #}
  {% set never_gives_up = accord.dialect().regex_engine in ('re2', 'tcl') %}
  {% set rule = accord.rule(
    model, 'format', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='not (' ~ accord.matches(text, '^' ~ patterns[format] ~ '$') ~ ')', column_name=column_name,
    demand='format ' ~ format, safe_on='text' if never_gives_up else none
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
