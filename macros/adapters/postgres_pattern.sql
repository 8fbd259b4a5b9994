{#
  Rewrites a pattern so that PostgreSQL reads it as RE2 does. Left alone, its \b is a backspace,
  its dot matches a newline, and its classes follow the locale.
#}
{% macro postgres_pattern(pattern) %}
  {% set re = modules.re %}
  {% set leading = re.match('[(][?]([ims]+)[)]', pattern) %}
  {% set options = leading.group(1) if leading else '' %}
  {% set word = '[0-9A-Za-z_]' %}
  {% set outside_brackets = {
    '.': '.' if 's' in options else '[^\\n]',
    '\\z': '\\Z',
    '\\b': '(?:(?<=W)(?!W)|(?<!W)(?=W))'.replace('W', word),
    '\\B': '(?:(?<=W)(?=W)|(?<!W)(?!W))'.replace('W', word),
  } %}
  {% set classes = {
    '\\d': '0-9', '\\w': '0-9A-Za-z_', '\\s': '\\t\\n\\f\\r ',
    '\\D': '\\u0001-/:-\\U0010FFFF',
    '\\W': '\\u0001-/:-@\\[-\\^`\\u007b-\\U0010FFFF',
    '\\S': '\\u0001-\\u0008\\u000b\\u000e-\\u001f!-\\U0010FFFF',
    '[:alpha:]': 'A-Za-z', '[:digit:]': '0-9', '[:alnum:]': '0-9A-Za-z', '[:upper:]': 'A-Z', '[:lower:]': 'a-z',
    '[:word:]': '0-9A-Za-z_', '[:xdigit:]': '0-9A-Fa-f', '[:space:]': '\\t-\\r ', '[:blank:]': '\\t ',
    '[:punct:]': '!-/:-@\\[-`\\u007b-~', '[:print:]': ' -~', '[:graph:]': '!-~',
    '[:cntrl:]': '\\u0001-\\u001f\\u007f', '[:ascii:]': '\\u0001-\\u007f',
  } %}
  {% set escape = '\\\\x[0-9a-fA-F]{2}|\\\\.' %}
  {% set bracket = '\\[\\^?\\]?(?:\\[:[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]' %}

  {% set parts = [] %}
  {% for token in re.findall(bracket ~ '|[(][?]P?<\\w+>|' ~ escape ~ '|.', pattern[leading.end():] if leading else pattern, re.S) %}
    {% if token in outside_brackets %}
      {% do parts.append(outside_brackets[token]) %}
    {% elif token[:2] == '(?' %}
      {% do parts.append('(') %}
    {% elif token[0] == '[' and token | length > 1 %}
      {% do parts.append('[') %}
      {% set members = re.findall('\\[:[a-z]+:\\]|' ~ escape ~ '|.', token[1:-1], re.S) %}
      {% for member in members %}
        {# A hyphen beside a class is itself, and a bare "[" could open a collating element. #}
        {% set literal = member == '[' or (member == '-' and (loop.previtem in classes or loop.nextitem in classes)) %}
        {% do parts.append('\\' ~ member if literal else classes.get(member) or accord.postgres_escape(member)) %}
      {% endfor %}
      {% do parts.append(']') %}
    {% else %}
      {% do parts.append('[' ~ classes[token] ~ ']' if token in classes else accord.postgres_escape(token)) %}
    {% endif %}
  {% endfor %}

  {% set flags = ('i' if 'i' in options else '') ~ ('w' if 'm' in options else '') %}
  {{ return(('(?' ~ flags ~ ')' if flags else '') ~ parts | join) }}
{% endmacro %}


{# PostgreSQL's \x takes every hex digit that follows, not two. #}
{% macro postgres_escape(token) %}
  {{ return('\\u00' ~ token[2:] if token[:2] == '\\x' and token | length == 4 else token) }}
{% endmacro %}
