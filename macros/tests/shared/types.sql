{# By contract type, a pattern for the warehouse types that keep its promise. In `array_of`, {} stands for the items. #}
{% macro type_patterns() %}
  {% set decimal = '(decimal|numeric|number|bignumeric)' %}
  {% set whole = '(u?(tiny|small|big|huge)int|u?integer|int|int64|' ~ decimal ~ '[(][0-9]+,0[)])' %}
  {% set fractional = '(real|float|float64|double|double precision|' ~ decimal ~ '([(][0-9,]+[)])?)' %}
  {% set text = '(text|string|citext|name|uuid|enum.*|(varchar|char|character|character varying)([(][0-9]+[)])?)' %}
  {% set patterns = dict({
    'any': '.*', 'string': text, 'varchar': text, 'uuid': text,
    'smallint': whole, 'integer': whole, 'bigint': whole,
    'float': fractional, 'real': fractional, 'double': fractional, 'decimal': fractional,
    'number': '(' ~ whole ~ '|' ~ fractional ~ ')',
    'boolean': 'bool(ean)?', 'date': 'date', 'time': 'time([( ][a-z0-9() ]*)?', 'interval': 'interval.*',
    'timestamp': '(timestamp[a-z0-9_() ]*|datetime)', 'timestamptz': 'timestamp[0-9()]* with time zone',
    'binary': '(blob|bytea|bytes|varbyte.*|(var)?binary.*)',
    'json': 'jsonb?', 'struct': '(struct.*[^\\]]|map[(<].*[)>]|jsonb?)',
    'array_of': '{}\\[[0-9]*\\]',
  }, **(accord.trait('type_patterns') or {})) %}
  {{ return(dict(patterns, array=patterns.array_of.replace('{}', '.*'), decimal_name=decimal)) }}
{% endmacro %}


{% macro accepted_types(type, patterns, has_sizes) %}
  {% set name = type | string | lower | replace(' ', '') %}
  {% set sized = accord.whole_match('(decimal|varchar)[(]([0-9]+)(,[0-9]+)?[)]', name) if '(' in name else none %}
  {% if name.startswith('array<') and name.endswith('>') %}
    {{ return(patterns.array_of.replace('{}', accord.accepted_types(name[6:-1], patterns, has_sizes))) }}
  {% elif sized and sized[1] == 'decimal' %}
    {{ return(patterns.decimal_name ~ '([(]' ~ sized[2] ~ (sized[3] or ',0') ~ '[)])' ~ ('' if has_sizes else '?')) }}
  {% elif sized or (name in patterns and '_' not in name) %}
    {{ return(patterns[sized[1] if sized else name]) }}
  {% endif %}
  {% do accord.refuse('schema', 'unknown type ' ~ type ~ '. Use decimal(p,s), varchar(n), array<TYPE> or one of '
    ~ patterns | list | reject('in', ('array_of', 'decimal_name')) | join(', ') ~ '.') %}
{% endmacro %}
