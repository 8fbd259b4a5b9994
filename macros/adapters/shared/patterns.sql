{# Rewrites of a pattern, so that other regex engines read it as RE2 does. #}

{# RE2 itself spells two escapes differently. Pairs are consumed whole, so an escaped backslash is safe. #}
{% macro re2_pattern(pattern) %}
  {% set parts = [] %}
  {% for token in modules.re.findall('\\\\u[0-9a-fA-F]{4}|\\\\.|[^\\\\]+|\\\\', pattern, modules.re.S) %}
    {% do parts.append('\\z' if token == '\\Z' else '\\x{' ~ token[2:] ~ '}' if token[:2] == '\\u' else token) %}
  {% endfor %}
  {{ return(parts | join) }}
{% endmacro %}


{# (flags, the rest) for a pattern that may start with such as (?i). #}
{% macro split_flags(pattern) %}
  {% set leading = modules.re.match('[(][?]([ims]+)[)]', pattern) %}
  {{ return((leading.group(1), pattern[leading.end():]) if leading else ('', pattern)) }}
{% endmacro %}


{# For Java's engine, Joni and PCRE. Their `$` overlooks a final newline, and their dot stops at other line ends too. #}
{% macro perl_pattern(pattern, ignore_case, code_point='\\x{{{:x}}}') %}
  {% set flags, body = accord.split_flags(pattern) %}
  {{ return((ignore_case if 'i' in flags else '') ~ accord.respelled(body, {
    '.': '(?s:.)' if 's' in flags else '[^\\n]',
    '^': '(?<![^\\n])' if 'm' in flags else '\\A',
    '$': '(?![^\\n])' if 'm' in flags else '\\z',
    '\\Z': '\\z',
  }, code_point)) }}
{% endmacro %}


{#
  The pattern with ASCII classes spelled out and plain groups. `spellings` replaces tokens outside brackets.
  `code_point` formats the escape for a character's number; with none, the character stands as itself.
#}
{% macro respelled(pattern, spellings, code_point) %}
  {% set re = modules.re %}
  {% set word = '[0-9A-Za-z_]' %}
  {% set spellings = dict({
    '\\b': '(?:(?<=W)(?!W)|(?<!W)(?=W))'.replace('W', word),
    '\\B': '(?:(?<=W)(?=W)|(?<!W)(?!W))'.replace('W', word),
    '{': '\\{',
  }, **spellings) %}
  {% set classes = {
    '\\d': '0-9', '\\w': '0-9A-Za-z_', '\\s': '\\t\\n\\f\\r ',
    '\\D': '\\x01-/:-\\U0010FFFF',
    '\\W': '\\x01-/:-@\\[-\\^`\\x7b-\\U0010FFFF',
    '\\S': '\\x01-\\x08\\v\\x0e-\\x1f!-\\U0010FFFF',
    '[:alpha:]': 'A-Za-z', '[:digit:]': '0-9', '[:alnum:]': '0-9A-Za-z', '[:upper:]': 'A-Z', '[:lower:]': 'a-z',
    '[:word:]': '0-9A-Za-z_', '[:xdigit:]': '0-9A-Fa-f', '[:space:]': '\\t-\\r ', '[:blank:]': '\\t ',
    '[:punct:]': '!-/:-@\\[-`\\x7b-~', '[:print:]': ' -~', '[:graph:]': '!-~',
    '[:cntrl:]': '\\x01-\\x1f\\x7f', '[:ascii:]': '\\x01-\\x7f',
  } %}
  {% set escape = '\\\\x[0-9a-fA-F]{2}|\\\\u[0-9a-fA-F]{4}|\\\\U0010FFFF|\\\\[pP][{][^}]*[}]|\\\\.' %}
  {% set bracket = '\\[\\^?\\]?(?:\\[:[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]' %}
  {% set repeat = '(?:[*+?]|[{][0-9]+,?[0-9]*[}])[?]?' %}

  {% set parts = [] %}
  {% for token in re.findall([bracket, '[(][?](?:P?<\\w+>|<?[=!]|:)', repeat, escape, '.'] | join('|'), pattern, re.S) %}
    {% if token in spellings %}
      {% do parts.append(spellings[token]) %}
    {% elif token[:2] == '(?' and token[-1] == '>' %}
      {% do parts.append('(') %}
    {% elif token[0] in '*+?{' and token[1:].endswith('?') %}
      {# Whether a repeat is lazy does not change whether there is a match. #}
      {% do parts.append(token[:-1]) %}
    {% elif token[0] == '[' and token | length > 1 %}
      {% do parts.append('[') %}
      {% set members = re.findall('\\[:[a-z]+:\\]|' ~ escape ~ '|.', token[1:-1], re.S) %}
      {% for member in members %}
        {# A hyphen beside a class is itself. Elsewhere "[" opens an inner class, and "&&" intersects. #}
        {% set beside_class = (not loop.first and loop.previtem in classes) or (not loop.last and loop.nextitem in classes) %}
        {% do parts.append('\\' ~ member if member in '[]&' or (member == '-' and beside_class) else classes.get(member, member)) %}
      {% endfor %}
      {% do parts.append(']') %}
    {% elif token in ('\\D', '\\W', '\\S') %}
      {% do parts.append('[^' ~ classes[token | lower] ~ ']') %}
    {% else %}
      {% do parts.append('[' ~ classes[token] ~ ']' if token in classes else token) %}
    {% endif %}
  {% endfor %}

  {% set controls = {'\\t': 9, '\\n': 10, '\\v': 11, '\\f': 12, '\\r': 13} %}
  {% set spelled = [] %}
  {% for token in re.findall(escape ~ '|[^\\\\]+', parts | join, re.S) %}
    {% set number = token[2:] | int(base=16) if token[:2] in ('\\x', '\\u', '\\U') else controls.get(token) %}
    {% if number is none or (code_point and token in controls and token != '\\v') %}
      {% do spelled.append(token) %}
    {% elif code_point %}
      {% do spelled.append(code_point.format(number)) %}
    {% else %}
      {% do spelled.append(re.sub('([!-/:-@\\[-^{-~])', '\\\\\\1', '%c' | format(number))) %}
    {% endif %}
  {% endfor %}
  {{ return(spelled | join) }}
{% endmacro %}
