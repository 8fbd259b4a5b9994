{% macro range_rule(column, bounds, multiple_of, timezone, unit) %}
  {% if not bounds and multiple_of is none %}
    {% do accord.refuse('range', 'needs at least one of `min`, `max`, `exclusive_min`, `exclusive_max` and `multiple_of`.') %}
  {% endif %}

  {% set breaches = [] %}
  {% set numeric = [] %}
  {% for bound in bounds %}
    {% if bound.value is integer or accord.is_number_text(bound.value) %}
      {% do numeric.append(bound) %}
    {% elif modules.re.fullmatch('\\d\\d:\\d\\d(:\\d\\d([.]\\d+)?)?', bound.value | string) %}
      {% do breaches.append(column ~ ' ' ~ bound.breach ~ " cast('" ~ bound.value ~ (':00' if bound.value | string | length == 5 else '') ~ "' as time)") %}
    {% else %}
      {% set time = accord.time_column_argument('range', column, timezone, unit) %}
      {% set moment = accord.moment_argument('range', bound.name, bound.value, time.timezone) %}
      {# A date is compared with the day on which the bound falls. #}
      {% set instant = time['last'] if bound.name in ('min', 'exclusive_max') else time['first'] %}
      {% do breaches.append(instant ~ ' ' ~ bound.breach ~ ' ' ~ accord.moment_literal(moment)) %}
    {% endif %}
  {% endfor %}

  {% if breaches and (numeric or multiple_of is not none) %}
    {% do accord.refuse('range', 'mixes numbers with times: ' ~ accord.describe_bounds(bounds) ~ '.') %}
  {% elif numeric %}
    {% do breaches.append(accord.outside_bounds('range', column, numeric)) %}
    {% if numeric[-1].breach[0] != '>' %}
      {% do breaches.append(accord.is_nan(column)) %}
    {% endif %}
  {% endif %}
  {% if multiple_of is not none %}
    {% set step = accord.number_argument('range', 'multiple_of', multiple_of) %}
    {% if step | float < 1e-12 %}
      {% do accord.refuse('range', '`multiple_of` must be above 0, with at most 12 decimals, got ' ~ step ~ '.') %}
    {% endif %}
    {% do breaches.append(accord.not_multiple_of(column, step)) %}
  {% endif %}
  {{ return({'check': 'range', 'violation': '(' ~ breaches | join(' or ') ~ ')', 'limits': accord.describe_bounds(bounds)}) }}
{% endmacro %}
