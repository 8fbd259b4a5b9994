{#
  Fails for each row whose value is outside the bounds. NaN is outside every range.

  min, max                      inclusive bounds: numbers, dates, timestamps, or such as "now - 1 day"
  exclusive_min, exclusive_max  exclusive bounds
  multiple_of                   a step that every value must be a multiple of
  timezone                      the zone of a time column that has none (default UTC)
  unit                          s or ms, for a time stored as an epoch
  row_filter                    SQL for the rows to check
  tolerance                     how many may offend: a number or a percentage of the rows
  monitor                       true to record the result and always pass
#}
{% test range(
  model, column_name=none, min=none, max=none, exclusive_min=none, exclusive_max=none, multiple_of=none,
  timezone=none, unit=none, row_filter=none, tolerance=none, monitor=false
) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('range', kwargs,
      'min, max, exclusive_min, exclusive_max, multiple_of, timezone, unit, row_filter, tolerance, monitor') %}
  {% endif %}
  {% set bounds = accord.bounds_argument('range', min, max, exclusive_min, exclusive_max, false, only_numbers=false) %}
  {% if not bounds['limits'] and multiple_of is none %}
    {% do accord.refuse('range', 'needs at least one of `min`, `max`, `exclusive_min`, `exclusive_max`'
      ~ ' and `multiple_of`.') %}
  {% endif %}
  {% set column = accord.column_argument('range', column_name) %}

  {% set breaches = [] %}
  {% for limit in bounds['limits'] if limit['value'] is not integer and not accord.is_number_text(limit.value) %}
    {% do breaches.append(accord.beyond_time_sql(column, limit, timezone, unit)) %}
  {% endfor %}
  {% if breaches and (breaches | length < bounds.limits | length or multiple_of is not none) %}
    {% do accord.refuse('range', 'mixes numbers with times: ' ~ bounds.text ~ '.') %}
  {% elif not breaches and bounds['limits'] %}
    {% do breaches.append(accord.beyond_bounds(column, bounds['limits'])) %}
    {% if max is none and exclusive_max is none %}
      {% do breaches.append(accord.is_nan(column)) %}
    {% endif %}
  {% endif %}
  {% if multiple_of is not none %}
    {% set step = accord.number_argument('range', 'multiple_of', multiple_of) %}
    {% if step | float < 0.000000000001 %}
      {% do accord.refuse('range', '`multiple_of` must be above 0, with at most 12 decimals, got ' ~ step ~ '.') %}
    {% endif %}
    {% do breaches.append(accord.not_multiple_of(column, step)) %}
  {% endif %}

  {% set rule = accord.rule(
    model, 'range', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation='(' ~ breaches | join(' or ') ~ ')', column_name=column_name, limit_text=bounds['text']
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{# A bound is a time of day, a date, a timestamp, or `now` plus or minus a duration. #}
{% macro beyond_time_sql(column, limit, timezone, unit) %}
  {% set given = limit.value | string | trim %}
  {% set clock = accord.whole_match('([0-9]{2}:[0-9]{2})(:[0-9]{2}(?:[.][0-9]+)?)?', given) %}
  {% if clock %}
    {{ return(column ~ ' ' ~ limit.operator ~ " cast('" ~ clock[1] ~ (clock[2] or ':00') ~ "' as time)") }}
  {% endif %}

  {% set time = accord.time_column_argument('range', column, timezone, unit) %}
  {% set relative = accord.whole_match('now *(?:([-+]) *(.+))?', given | lower) %}
  {% if relative %}
    {% set shift = accord.duration_argument('range', limit.name, relative[2] or '0s') %}
    {% set moment = accord.utc_now() - shift if relative[1] == '-' else accord.utc_now() + shift %}
  {% else %}
    {% set moment = accord.parse_moment(given, time.timezone) %}
  {% endif %}
  {% if moment is none %}
    {% do accord.refuse('range', '`' ~ limit.name ~ '` must be a number, a date, a timestamp or such as "now - 1 day",'
      ~ ' got ' ~ limit.value ~ '.') %}
  {% endif %}
  {# A date is compared with the day on which the bound falls. #}
  {% set instant = accord.instant_sql(time, 'last' if limit.name in ('min', 'exclusive_max') else 'first') %}
  {{ return(instant ~ ' ' ~ limit.operator ~ ' ' ~ accord.moment_literal(moment)) }}
{% endmacro %}
