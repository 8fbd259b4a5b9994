{# Numbers stay text from an argument to the SQL, and from the warehouse to the history, so that no digit is lost. #}

{% macro is_number_text(value) %}
  {{ return(accord.whole_match('[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?', value | string) is not none) }}
{% endmacro %}


{% macro number_argument(check, name, value) %}
  {% if not accord.is_number_text(value) %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a number, got ' ~ value ~ '.') %}
  {% endif %}
  {{ return(value | string) }}
{% endmacro %}


{# A number of any type as text, without zeros at the end of its decimals. #}
{% macro number_text(value) %}
  {% if value is none %}
    {{ return(none) }}
  {% elif value is boolean %}
    {{ return('1' if value else '0') }}
  {% elif value == 0 %}
    {{ return('0') }}
  {% endif %}
  {{ return(modules.re.sub('[.]0*$|([.][0-9]*[1-9])0+$', '\\1', value | string)) }}
{% endmacro %}


{% macro median_of(numbers) %}
  {% set ordered = numbers | sort %}
  {{ return((ordered[(ordered | length - 1) // 2] + ordered[ordered | length // 2]) / 2) }}
{% endmacro %}


{# A number of rows or a percentage, as an upper limit for `rule`, with its `text`. #}
{% macro amount_argument(check, name, value) %}
  {% set found = accord.whole_match('([0-9]+)|([0-9]*[.]?[0-9]+) *%', value | string | trim) %}
  {% if not found %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a whole number of rows or a percentage such as 5%, got '
      ~ value ~ '.') %}
  {% endif %}
  {{ return({'operator': '>', 'value': found[1] or found[2], 'whole': 100 if found[2] else none, 'text': found[0]}) }}
{% endmacro %}


{# The bounds that were given: `limits` for `rule`, each with its `name`, and their `text`. #}
{% macro bounds_argument(check, min, max, exclusive_min, exclusive_max, required=true, only_numbers=true) %}
  {% set limits, words = [], [] %}
  {% for name, operator, value in (
    ('min', '<', min), ('exclusive_min', '<=', exclusive_min), ('max', '>', max), ('exclusive_max', '>=', exclusive_max)
  ) if value is not none %}
    {% if only_numbers and value is not integer %}
      {% do accord.number_argument(check, name, value) %}
    {% endif %}
    {% do limits.append({'name': name, 'operator': operator, 'value': value}) %}
    {% do words.append(name ~ ' ' ~ value) %}
  {% endfor %}
  {% if required and not limits %}
    {% do accord.refuse(check, 'needs at least one of `min`, `max`, `exclusive_min` and `exclusive_max`.') %}
  {% elif min is number and max is number and min > max %}
    {% do accord.refuse(check, '`min` (' ~ min ~ ') is above `max` (' ~ max ~ '), so nothing could pass.') %}
  {% endif %}
  {{ return({'limits': limits, 'text': words | join(', ')}) }}
{% endmacro %}
