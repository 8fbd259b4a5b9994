{# Whether a value survives being stored in a column of another type. Types are names in lower case. #}

{#
  What a type can hold: its `kind`, its `detail` (the digits that it keeps before it rounds) and its `room` (the size
  beyond which it refuses a value). decimal(10,2) has detail 2 and room 8. An array has its items' capacity. A type that
  is not known here is a kind of its own.
#}
{% macro type_capacity(type) %}
  {% set type = modules.re.sub(' collate [\\w.]+', '', type) %}
  {% set array = accord.whole_match('array ?[<(](.+)[>)]|(.+)\\[[0-9]*\\]', type) %}
  {% if array %}
    {% set items = accord.type_capacity(array[1] or array[2]) %}
    {{ return(dict(items, kind='array of ' ~ items.kind)) }}
  {% endif %}
  {% set size = modules.re.search('[(] *([0-9]+) *(?:, *([0-9]+) *)?[)]', type) %}
  {% set digits, scale = [size.group(1) | int, (size.group(2) or '0') | int] if size else [none, 0] %}
  {% set name = modules.re.sub(' ?[(].*[)]| without time zone', '', type) %}
  {% set unlimited = 1000000000 %}
  {% set whole_digits = {
    'tinyint': 3, 'smallint': 5, 'int': 10, 'integer': 10, 'bigint': 19, 'int64': 19, 'hugeint': 39,
  } %}

  {% if name.lstrip('u') in whole_digits %}
    {% set kind, detail, room = 'exact number', 0, whole_digits[name.lstrip('u')] %}
  {% elif name in ('numeric', 'decimal', 'number') and size %}
    {% set kind, detail, room = 'exact number', scale, digits - scale %}
  {% elif name in ('numeric', 'decimal', 'bignumeric') %}
    {% set kind, detail, room = 'exact number', unlimited + (1 if name == 'bignumeric' else 0), unlimited %}
  {% elif name in ('real', 'float4', 'float', 'double', 'double precision', 'float8', 'float64') %}
    {% set is_single = name in ('real', 'float4', 'float') and name != accord.dialect().double_type %}
    {% set kind, detail, room = 'float', 6 if is_single else 15, unlimited %}
  {% elif name in ('text', 'string', 'enum') or 'char' in name %}
    {% set kind, detail, room = 'text', 0, digits if size and name != 'enum' else unlimited %}
  {% elif name.startswith('time') %}
    {% set by_name = {'timestamp_s': 0, 'timestamp_ms': 3, 'timestamp_ns': 9} %}
    {% set is_zoned = name.endswith('with time zone') or (name.endswith('tz') and not name.endswith('_ntz')) %}
    {% set kind = ('timestamp' if name.startswith('timestamp') else 'time') ~ (' with zone' if is_zoned else '') %}
    {% set detail, room = digits if size else by_name.get(name, accord.dialect().time_digits), unlimited %}
  {% else %}
    {% set kind, detail, room = 'struct' if modules.re.match('(struct|row|map|object)\\b', name) else name, 0, 0 %}
  {% endif %}
  {{ return({'kind': kind, 'detail': detail, 'room': room}) }}
{% endmacro %}


{#
  True if `stored_type` is known to hold values of `new_type` unchanged. With `needs_room`, it must also be large enough
  for every such value.
#}
{% macro keeps_values(stored_type, new_type, needs_room) %}
  {% if stored_type == new_type or new_type in ('"null"', 'void', 'unknown') %}
    {{ return(true) }}
  {% endif %}
  {% set stored, new = accord.type_capacity(stored_type), accord.type_capacity(new_type) %}
  {% if stored.kind == new.kind and stored.kind.endswith('struct') %}
    {% set field = '([^ (<,:]+)[ :]([a-z][a-z0-9_ ]*(?:[(][0-9, ]+[)])?(?:\\[\\])*)[,)>]' %}
    {% set stored_fields = {} %}
    {% for found in modules.re.findall(field, stored_type) %}
      {% do stored_fields.update({found[0]: found[1]}) %}
    {% endfor %}
    {% for found in modules.re.findall(field, new_type) if found[0] in stored_fields %}
      {% if not accord.keeps_values(stored_fields[found[0]], found[1], needs_room) %}
        {{ return(false) }}
      {% endif %}
    {% endfor %}
    {{ return(true) }}
  {% elif stored.kind == new.kind %}
    {% set is_widened = stored.kind == 'text' and accord.dialect().widens_text %}
    {{ return(stored.detail >= new.detail and (stored.room >= new.room or is_widened or not needs_room)) }}
  {% elif stored.kind == 'float' and new.kind == 'exact number' %}
    {{ return(new.room + new.detail <= stored.detail) }}
  {% endif %}
  {{ return(stored.kind == 'text' or (stored.kind == 'timestamp' and new.kind == 'date')) }}
{% endmacro %}
