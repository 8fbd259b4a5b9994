{% macro required_rule(column) %}
  {# A struct that is NULL as a whole lacks no field. #}
  {% set nested = modules.re.fullmatch('((?:(?:\\w+|"[^"]+"|`[^`]+`)[.])+)(?:\\w+|"[^"]+"|`[^`]+`)', column) if '.' in column else none %}
  {% set in_struct = nested.group(1)[:-1] ~ ' is not null and ' if nested else '' %}
  {{ return({'check': 'required', 'violation': '(' ~ in_struct ~ column ~ ' is null)'}) }}
{% endmacro %}


{# Measures NULLs against rows and multiplies, so that a ratio exactly at its limit passes. #}
{% macro null_ratio_rule(column, bounds) %}
  {% set breaches = [] %}
  {% for bound in bounds %}
    {% set found = modules.re.fullmatch('([0-9]*[.]?[0-9]+(?:e-[0-9]+)?) *(%?)', bound.value | string | trim) %}
    {% set whole = 100 if found and found.group(2) else 1 %}
    {% if not found or found.group(1) | float > whole %}
      {% do accord.refuse('null_ratio', '`' ~ bound.name ~ '` must be a share such as 2% or 0.02, got ' ~ bound.value ~ '.') %}
    {% endif %}
    {% do breaches.append('measured * ' ~ whole ~ ' ' ~ bound.breach ~ ' ' ~ accord.exact_number(found.group(1)) ~ ' * baseline') %}
  {% endfor %}
  {{ return({
    'check': 'null_ratio',
    'measured': accord.count_if(column ~ ' is null'),
    'baseline': accord.count_if(),
    'breach': 'baseline > 0 and (' ~ breaches | join(' or ') ~ ')',
    'limits': accord.describe_bounds(bounds),
    'says': '{measured} of {baseline} rows have no ' ~ column,
  }) }}
{% endmacro %}
