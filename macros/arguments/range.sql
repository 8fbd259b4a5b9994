{#
  The arguments of `range`:

  numbers  the bounds that are numbers, for `beyond_bounds`
  times    the bounds that are times, each with SQL for the column's `instant`, an `operator`, and SQL for its `bound`
  step     `multiple_of` as text, or none
  text     the bounds in words
  safe_on  the types with which no bound can overflow, as for `rule`
#}
{% macro range_arguments(column, min, max, exclusive_min, exclusive_max, multiple_of, timezone, unit) %}
  {% set bounds = accord.bounds_argument('range', min, max, exclusive_min, exclusive_max, false, only_numbers=false) %}
  {% set numbers, times, safe_on = [], [], [] %}
  {% for limit in bounds['limits'] %}
    {% if limit['value'] is integer %}
      {% do numbers.append(limit) %}
      {% do safe_on.append('number' if limit['value'] | abs < 1000000000000000000 else 'nothing') %}
    {% elif accord.is_number_text(limit.value) %}
      {% do numbers.append(limit) %}
      {% set is_short = accord.whole_match('-?[0-9]{1,18}[.][0-9]{1,9}', limit.value | string) %}
      {% do safe_on.append('narrow number' if is_short else 'nothing') %}
    {% else %}
      {% do times.append(accord.time_bound(column, limit, timezone, unit)) %}
      {% do safe_on.append(times[-1].safe_on) %}
    {% endif %}
  {% endfor %}

  {% set step = none if multiple_of is none else accord.number_argument('range', 'multiple_of', multiple_of) %}
  {% if not (numbers or times or step) %}
    {% do accord.refuse('range', 'needs at least one of `min`, `max`, `exclusive_min`, `exclusive_max`'
      ~ ' and `multiple_of`.') %}
  {% elif times and (numbers or step) %}
    {% do accord.refuse('range', 'mixes numbers with times: ' ~ bounds.text ~ '.') %}
  {% elif step and step | float < 0.000000000001 %}
    {% do accord.refuse('range', '`multiple_of` must be above 0, with at most 12 decimals, got ' ~ step ~ '.') %}
  {% endif %}
  {{ return({
    'numbers': numbers, 'times': times, 'step': step, 'text': bounds['text'],
    'safe_on': none if step or 'nothing' in safe_on else 'narrow number' if 'narrow number' in safe_on else safe_on[0],
  }) }}
{% endmacro %}


{# A bound is a time of day, a date, a timestamp, or `now` plus or minus a duration. #}
{% macro time_bound(column, limit, timezone, unit) %}
  {% set given = limit.value | string | trim %}
  {% set clock = accord.whole_match('([0-9]{2}:[0-9]{2})(:[0-9]{2}(?:[.][0-9]+)?)?', given) %}
  {% if clock %}
    {% set bound = "cast('" ~ clock[1] ~ (clock[2] or ':00') ~ "' as time)" %}
    {{ return({'instant': column, 'operator': limit.operator, 'bound': bound, 'safe_on': 'nothing'}) }}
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
  {# A date passes if the bound falls on that same day, unless the bound is exclusive. #}
  {{ return({
    'instant': accord.instant_sql(time, 'last' if limit.name in ('min', 'exclusive_max') else 'first'),
    'operator': limit.operator, 'bound': accord.moment_literal(moment), 'safe_on': time.safe_on or 'nothing',
  }) }}
{% endmacro %}
