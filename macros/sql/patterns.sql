{# A contract's pattern, spelled so that each warehouse's regex engine reads it as RE2 does. #}

{#
  True if `pattern`, in the syntax of docs/reference/rules.md, matches anywhere in the text. Each engine other than RE2
  is described by:

  spellings   what replaces a token outside brackets, and `with_flag` the replacements that apply under a flag
  letters     the engine's letters for the flags that it applies itself
  inline      whether it takes those flags at the start of the pattern
  around      a wrapper for the whole pattern, which stands at {}
  code_point  the escape for a character, with {} for eight hexadecimal digits; none if it stands as itself

  In PCRE, Joni and Java, `$` overlooks a final newline, and a dot stops at other line ends too. In Tcl's
  engine, \b is a backspace and a dot matches a newline. All take their classes from Unicode or the locale.
#}
{% macro matches(expression, pattern) %}
  {% set engine_name = accord.dialect().regex_engine %}
  {% if engine_name == 're2' %}
    {# RE2 writes \u and \Z differently. Each escape is one token, so an escaped backslash is safe. #}
    {% set parts = [] %}
    {% for token in modules.re.findall('(?s)\\\\u[0-9a-fA-F]{4}|\\\\.|[^\\\\]+|\\\\', pattern) %}
      {% do parts.append('\\x{' ~ token[2:] ~ '}' if token[:2] == '\\u' else {'\\Z': '\\z'}.get(token, token)) %}
    {% endfor %}
    {% set literal = accord.text_literal(parts | join) %}
    {{ return(accord.dialect_sql('matches', expression=expression, pattern=literal, flags='')) }}
  {% endif %}

  {% set pcre = {
    'spellings': {'.': '[^\\n]', '^': '\\A', '$': '\\z', '\\Z': '\\z'},
    'with_flag': {'s': {'.': '(?s:.)'}, 'm': {'^': '(?<![^\\n])', '$': '(?![^\\n])'}},
    'letters': {'i': 'i'}, 'inline': true, 'around': '{}', 'code_point': none,
  } %}
  {% set engine = {
    'pcre': pcre,
    'pcre_after_newline': dict(
      pcre, spellings=dict(pcre.spellings, **{'^': '(?<=\\A\\n)', '\\A': '(?<=\\A\\n)'}), around='(?s:.)(?:{})'
    ),
    'java': dict(pcre, letters={'i': 'iu'}, code_point='\\x{{{}}}'),
    'tcl': {
      'spellings': {'.': '[^\\n]', '\\z': '\\Z'},
      'with_flag': {'s': {'.': '.'}},
      'letters': {'i': 'i', 'm': 'w'}, 'inline': true, 'around': '{}', 'code_point': '\\U{}',
    },
    'posix': {
      'spellings': {'.': '[^\\n]', '(?:': '(', '\\A': '^', '\\z': '$', '\\Z': '$', '\\b': '\\b', '\\B': '\\B'},
      'with_flag': {'s': {'.': '.'}},
      'letters': {'i': 'i', 'm': 'm'}, 'inline': false, 'around': '.*({}).*', 'code_point': none,
    },
  }[engine_name] %}

  {% set leading = modules.re.match('[(][?]([ims]+)[)]', pattern) %}
  {% set spellings, letters = dict(engine.spellings), [] %}
  {% for flag in 'ims' if leading and flag in leading.group(1) %}
    {% do spellings.update(engine.with_flag.get(flag, {})) %}
    {% do letters.append(engine.letters.get(flag, '')) %}
  {% endfor %}
  {% set flags = letters | join %}
  {% set body = accord.respelled(pattern[leading.end():] if leading else pattern, spellings, engine.code_point) %}
  {% set spelled = ('(?' ~ flags ~ ')' if flags and engine.inline else '') ~ engine.around.format(body) %}
  {{ return(accord.dialect_sql('matches', expression=expression, pattern=accord.text_literal(spelled), flags=flags)) }}
{% endmacro %}


{# The pattern with ASCII classes spelled out, plain groups, and an engine's `spellings` and `code_point`. #}
{% macro respelled(pattern, spellings, code_point) %}
  {% set re = modules.re %}
  {% set word = '[0-9A-Za-z_]' %}
  {% set spellings = dict({
    '\\b': '(?:(?<={0})(?!{0})|(?<!{0})(?={0}))'.format(word),
    '\\B': '(?:(?<={0})(?={0})|(?<!{0})(?!{0}))'.format(word),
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
  {% set group = '[(][?](?:P?<\\w+>|<?[=!]|:)' %}
  {% set repeat = '(?:[*+?]|[{][0-9]+,?[0-9]*[}])[?]?' %}

  {% set parts = [] %}
  {% for token in re.findall('(?s)' ~ [bracket, group, repeat, escape, '.'] | join('|'), pattern) %}
    {% if token in spellings %}
      {% do parts.append(spellings[token]) %}
    {% elif token[:2] == '(?' and token[-1] == '>' %}
      {% do parts.append('(') %}
    {% elif token[0] in '*+?{' and token[1:].endswith('?') %}
      {# Whether a repeat is lazy does not change whether there is a match. #}
      {% do parts.append(token[:-1]) %}
    {% elif token[0] == '[' and token | length > 1 %}
      {% do parts.append('[') %}
      {% set members = re.findall('(?s)\\[:[a-z]+:\\]|' ~ escape ~ '|.', token[1:-1]) %}
      {% for member in members %}
        {#
          A hyphen beside a class is a literal hyphen. "[" and "&" are escaped, since some engines give them a meaning.
        #}
        {% set neighbours = members[[loop.index0 - 1, 0] | max:loop.index + 1] %}
        {% set is_plain = member in '[]&' or (member == '-' and neighbours | select('in', classes) | list) %}
        {% do parts.append('\\' ~ member if is_plain else classes.get(member, member)) %}
      {% endfor %}
      {% do parts.append(']') %}
    {% elif token in ('\\D', '\\W', '\\S') %}
      {% do parts.append('[^' ~ classes[token | lower] ~ ']') %}
    {% else %}
      {% do parts.append('[' ~ classes[token] ~ ']' if token in classes else token) %}
    {% endif %}
  {% endfor %}

  {% set controls = {'\\t': '09', '\\n': '0a', '\\v': '0b', '\\f': '0c', '\\r': '0d'} %}
  {% set spelled = [] %}
  {% for token in re.findall('(?s)' ~ escape ~ '|[^\\\\]+', parts | join) %}
    {% set digits = token[2:] if token[:2] in ('\\x', '\\u', '\\U') else controls.get(token) %}
    {% if not digits or (code_point and token in controls and token != '\\v') %}
      {% do spelled.append(token) %}
    {% elif code_point %}
      {% do spelled.append(code_point.format(('00000000' ~ digits)[-8:])) %}
    {% else %}
      {# Parsing JSON is the only way from a number to its character that dbt 1 and v2 both have. #}
      {% set json = '\\udbff\\udfff' if digits == '0010FFFF' else '\\u' ~ ('00' ~ digits)[-4:] %}
      {% set character = fromjson('"' ~ json ~ '"') %}
      {% do spelled.append(re.sub('([!-/:-@\\[-^{-~])', '\\\\\\1', character)) %}
    {% endif %}
  {% endfor %}
  {{ return(spelled | join) }}
{% endmacro %}
