{# Times and durations in test arguments. runtime/clock.sql says how they are held. #}

{# A duration in microseconds. It accepts what a contract does, such as 1 hour and 30 minutes, 90m or PT1H30M. #}
{% macro duration_argument(check, name, value) %}
  {% set seconds_in = {'ms': 0.001, 'millisecond': 0.001, 'milliseconds': 0.001} %}
  {% for seconds, units in (
    (1, 's sec second'), (60, 'm min minute'), (3600, 'h hr hour'), (86400, 'd day'), (604800, 'w wk week'),
    (2592000, 'mo month'), (31536000, 'y yr year'),
  ) %}
    {% for unit in units.split() %}
      {% do seconds_in.setdefault(unit, seconds) %}
      {% do seconds_in.setdefault(unit ~ 's', seconds) %}
    {% endfor %}
  {% endfor %}
  {% set text = value | string | trim | lower %}
  {% set iso = accord.whole_match('p([0-9.ymwd]*)(?:t([0-9.hms]+))?', text) if text[:1] == 'p' else none %}
  {% if iso %}
    {% set text = iso[1].replace('m', 'mo') ~ (iso[2] or '') %}
  {% endif %}
  {% set part = '([0-9]+(?:[.][0-9]+)?|[.][0-9]+) *(' ~ seconds_in | list | join('|') ~ ')(?![a-z])(?:,| |and )*' %}
  {% if not accord.whole_match('(?:' ~ part ~ ')+', text) %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a duration such as 15 minutes, 2h or PT15M, got '
      ~ value ~ '.') %}
  {% endif %}
  {% set total = namespace(microseconds=0) %}
  {% for count, unit in modules.re.findall(part, text) %}
    {% set total.microseconds = total.microseconds + (count | float * seconds_in[unit] * 1000000) | round | int %}
  {% endfor %}
  {{ return(total.microseconds) }}
{% endmacro %}


{# A duration as `limits` on a number of seconds, and their `text`. #}
{% macro longest_argument(check, name, value) %}
  {% set seconds = accord.number_text(accord.duration_argument(check, name, value) / 1000000) %}
  {{ return({
    'limits': [{'operator': '>', 'value': seconds}],
    'text': name ~ ' ' ~ value ~ ' (' ~ seconds ~ ' seconds)',
  }) }}
{% endmacro %}


{# Days of the week, such as [mon, tue], as numbers from 0 for Monday. None stands for every day. #}
{% macro days_argument(check, days) %}
  {% set week, numbers = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], [] %}
  {% for day in ([] if days is none else accord.list_argument(check, 'days', days)) if day not in week %}
    {% do accord.refuse(check, '`days` may list ' ~ week | join(', ') ~ ', got ' ~ day ~ '.') %}
  {% endfor %}
  {% for day in week %}
    {% do numbers.append(loop.index0) if day in (days or []) %}
  {% endfor %}
  {{ return(numbers or none) }}
{% endmacro %}


{#
  A time column as {column, timezone, unit, safe_on}, for `instant_sql`. Converting a zone or an epoch can overflow, so
  `safe_on` is set only without those.
#}
{% macro time_column_argument(check, column, timezone, unit) %}
  {% set zone = (timezone or 'UTC') | string %}
  {# dbt v2 has no list of zones, and raises an error of its own for one that it does not know. #}
  {% set zones = modules.pytz.all_timezones_set | default(none) or [modules.pytz.timezone(zone) | string] %}
  {% if zone not in zones %}
    {% do accord.refuse(check, 'a time zone must be a name such as Europe/Berlin, got ' ~ zone ~ '.') %}
  {% elif unit not in (none, 's', 'ms') %}
    {% do accord.refuse(check, '`unit` must be s or ms, for a time stored as an epoch, got ' ~ unit ~ '.') %}
  {% endif %}
  {% set safe_on = 'timestamp' if zone == 'UTC' and not unit else none %}
  {{ return({'column': column, 'timezone': zone, 'unit': unit, 'safe_on': safe_on}) }}
{% endmacro %}
