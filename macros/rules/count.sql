{% macro count_rule(rows, of, key, values, pattern, unit, bounds, outside) %}
  {% if of not in ('rows', 'nulls', 'missing', 'invalid', 'duplicates') %}
    {% do accord.refuse('count', '`of` must be rows, nulls, missing, invalid or duplicates, got ' ~ of ~ '.') %}
  {% elif unit not in ('rows', 'percent') %}
    {% do accord.refuse('count', '`unit` must be rows or percent, got ' ~ unit ~ '.') %}
  {% endif %}

  {% if of == 'duplicates' %}
    {% set measured = accord.unique_key_rule(rows, key).counted %}
  {% else %}
    {% set measured = accord.count_if(none if of == 'rows' else accord.counted_rows(of, key[0], values, pattern)) %}
  {% endif %}
  {% set breaches = [] %}
  {% for bound in bounds %}
    {% set number = accord.number_argument('count', bound.name, bound.value) %}
    {% do breaches.append(('measured * 100 ' ~ bound.breach ~ ' baseline * ' if unit == 'percent' else 'measured ' ~ bound.breach ~ ' ') ~ accord.exact_number(number)) %}
  {% endfor %}
  {{ return({
    'check': 'count',
    'measured': measured,
    'baseline': accord.count_if(),
    'breach': ('baseline > 0 and ' if unit == 'percent' else '') ~ ('not ' if outside else '') ~ '(' ~ breaches | join(' or ') ~ ')',
    'limits': ('outside ' if outside else '') ~ accord.describe_bounds(bounds) ~ ' ' ~ unit,
    'says': '{measured} rows' if of == 'rows' else '{measured} ' ~ of ~ ' in {baseline} rows',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}


{% macro counted_rows(of, column, values, pattern) %}
  {% if of == 'nulls' %}
    {{ return(column ~ ' is null') }}
  {% elif of == 'missing' %}
    {{ return('not ' ~ accord.enum_rule(column, values).violation ~ (' or ' ~ column ~ ' is null' if none in values else '')) }}
  {% endif %}
  {% set violations = [accord.pattern_rule(column, accord.text_argument('count', 'pattern', pattern)).violation] if pattern is not none else [] %}
  {% if values is not none or pattern is none %}
    {% do violations.append(accord.enum_rule(column, values).violation) %}
  {% endif %}
  {{ return(violations | join(' or ')) }}
{% endmacro %}
