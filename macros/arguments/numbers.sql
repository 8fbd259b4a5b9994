{% macro is_number_text(value) %}
  {{ return(modules.re.fullmatch('[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?', value | string) is not none) }}
{% endmacro %}


{# Numbers stay text from here to the SQL, so that no digit is lost to a float. #}
{% macro number_argument(check, name, value) %}
  {% if not accord.is_number_text(value) %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a number, got ' ~ value ~ '.') %}
  {% endif %}
  {{ return(value | string) }}
{% endmacro %}


{# Rows or a percentage, as {number, percent, text}. #}
{% macro amount_argument(check, name, value) %}
  {% set found = modules.re.fullmatch('([0-9]+)|([0-9]*[.]?[0-9]+) *%', value | string | trim) %}
  {% if not found %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a whole number of rows or a percentage such as 5%, got ' ~ value ~ '.') %}
  {% endif %}
  {{ return({'number': found.group(1) or found.group(2), 'percent': found.group(1) is none, 'text': found.group(0)}) }}
{% endmacro %}


{% macro exact_number(number) %}
  {{ return(number if number.isdigit() else (accord.trait('exact_number') or '{}').format(number)) }}
{% endmacro %}


{# Multiplies instead of dividing, so that a value exactly at a percentage limit passes. #}
{% macro exceeds(rows, amount, total) %}
  {% if amount.percent %}
    {{ return('(' ~ total ~ ' > 0 and (' ~ rows ~ ') * 100 > ' ~ accord.exact_number(amount.number) ~ ' * ' ~ total ~ ')') }}
  {% endif %}
  {{ return('(' ~ rows ~ ') > ' ~ amount.number) }}
{% endmacro %}


{# The bounds that were given, each with the comparison that breaches it. #}
{% macro bounds_argument(check, min, max, exclusive_min, exclusive_max, required=true) %}
  {% set bounds = [
    {'name': 'min', 'value': min, 'breach': '<'},
    {'name': 'exclusive_min', 'value': exclusive_min, 'breach': '<='},
    {'name': 'max', 'value': max, 'breach': '>'},
    {'name': 'exclusive_max', 'value': exclusive_max, 'breach': '>='},
  ] | rejectattr('value', 'none') | list %}
  {% if required and not bounds %}
    {% do accord.refuse(check, 'needs at least one of `min`, `max`, `exclusive_min` and `exclusive_max`.') %}
  {% endif %}
  {% if min is number and max is number and min > max %}
    {% do accord.refuse(check, '`min` (' ~ min ~ ') is above `max` (' ~ max ~ '), so nothing could pass.') %}
  {% endif %}
  {{ return(bounds) }}
{% endmacro %}


{% macro outside_bounds(check, expression, bounds) %}
  {% set breaches = [] %}
  {% for bound in bounds %}
    {# An upper bound is negated, so that NaN breaks it whether a warehouse sorts NaN last or nowhere. #}
    {% set kept = {'>': '<=', '>=': '<'}.get(bound.breach) %}
    {% set compared = expression ~ ' ' ~ (kept or bound.breach) ~ ' ' ~ bound.value if bound.value is integer
      else accord.compare_number(expression, kept or bound.breach, accord.number_argument(check, bound.name, bound.value)) %}
    {% do breaches.append('not (' ~ compared ~ ')' if kept else compared) %}
  {% endfor %}
  {{ return(breaches | join(' or ')) }}
{% endmacro %}


{% macro describe_bounds(bounds) %}
  {%- for bound in bounds %}{{ bound.name }} {{ bound.value }}{{ ', ' if not loop.last }}{% endfor -%}
{% endmacro %}
