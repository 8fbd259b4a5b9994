{# Rules about text. The cast lets them read uuid and enum columns too. #}

{% macro as_text(column) %}
  {{ return('cast(' ~ column ~ ' as ' ~ accord.text_type() ~ ')') }}
{% endmacro %}


{% macro pattern_rule(column, pattern, check='pattern') %}
  {{ return({'check': check, 'violation': 'not (' ~ accord.matches(accord.as_text(column), pattern) ~ ')'}) }}
{% endmacro %}


{% macro length_rule(column, bounds) %}
  {{ return({'check': 'length', 'violation': '(' ~ accord.outside_bounds('length', 'length(' ~ accord.as_text(column) ~ ')', bounds) ~ ')',
    'limits': accord.describe_bounds(bounds)}) }}
{% endmacro %}


{% macro format_rule(column, format) %}
  {% set octet = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])' %}
  {% set label = '[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?' %}
  {% set atom = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+" %}
  {% set leap_year = '([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)' %}
  {% set day = '([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|' ~ leap_year ~ '-02-29)' %}
  {% set hour = '([01][0-9]|2[0-3])' %}
  {% set patterns = {
    'uuid': '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}',
    'email': atom ~ '([.]' ~ atom ~ ')*@' ~ label ~ '([.]' ~ label ~ ')+',
    'uri': "[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\\[\\]-]|%[0-9a-fA-F]{2})+",
    'ipv4': octet ~ '([.]' ~ octet ~ '){3}',
    'date': day,
    'date-time': day ~ '[Tt ]' ~ hour ~ ':[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-]' ~ hour ~ '(:?[0-5][0-9])?)?',
  } %}
  {% if format is not string or format not in patterns %}
    {% do accord.refuse('format', '`format` must be one of ' ~ patterns | join(', ') ~ ', got ' ~ format ~ '.') %}
  {% endif %}
  {{ return(accord.pattern_rule(column, '^' ~ patterns[format] ~ '$', 'format')) }}
{% endmacro %}
