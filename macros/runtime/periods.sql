{# Whole hours, days, weeks and months, by the calendar of a time zone. #}

{#
  (start, end) of the last `count` whole periods, the latest first. With `days`, from `days_argument`, only periods on
  those weekdays count. With `season`, the earlier periods are whole days or weeks before the latest, such as each
  Monday.
#}
{% macro last_periods(per, count, timezone, season=none, days=none) %}
  {% set now, hour, day = accord.utc_now(), 3600000000, 86400000000 %}
  {% set in_a_row, periods = 1 if season else count, [] %}
  {% for back in range(1, 1 + in_a_row * ((168 if per == 'hour' else 7) if days else 1)) %}
    {% if periods | length < in_a_row %}
      {% set start = accord.period_start(now, per, back, timezone) %}
      {% if not days or accord.datetime_of(start + accord.utc_offset(start, timezone)).weekday() in days %}
        {% do periods.append([start, accord.period_start(now, per, back - 1, timezone)]) %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% set latest = periods[0][0] %}
  {% for cycles in range(1, count if season else 1) %}
    {% set wall = latest + accord.utc_offset(latest, timezone) - cycles * (7 if season == 'week' else 1) * day %}
    {% if per == 'day' %}
      {% set midnight = wall - wall % day %}
      {% do periods.append([accord.wall_to_utc(midnight, timezone), accord.wall_to_utc(midnight + day, timezone)]) %}
    {% else %}
      {% set start = accord.wall_to_utc(wall, timezone) %}
      {# An hour that the clocks skipped is left out. #}
      {% do periods.append([start, start + hour]) if start + accord.utc_offset(start, timezone) == wall %}
    {% endif %}
  {% endfor %}
  {{ return(periods) }}
{% endmacro %}


{#
  Returns `predicates`, one for the rows of each of the `last_periods` in the time column's zone, and `last`, the start
  and end of the latest period.
#}
{% macro whole_periods(time, per, count, season=none, days=none) %}
  {% set instant, predicates = accord.instant_sql(time, 'first'), [] %}
  {% set periods = accord.last_periods(per, count, time.timezone, season, days) %}
  {% for start, end in periods %}
    {% do predicates.append(
      instant ~ ' >= ' ~ accord.moment_literal(start) ~ ' and ' ~ instant ~ ' < ' ~ accord.moment_literal(end)
    ) %}
  {% endfor %}
  {{ return({'predicates': predicates, 'last': periods[0]}) }}
{% endmacro %}


{# The start of the period that is `back` periods before the one that holds `now`, by the zone's calendar. #}
{% macro period_start(now, per, back, timezone) %}
  {% set hour, day = 3600000000, 86400000000 %}
  {% set wall = now + accord.utc_offset(now, timezone) %}
  {% if per == 'hour' %}
    {{ return(now - wall % hour - back * hour) }}
  {% elif per == 'day' %}
    {% set start = wall - wall % day - back * day %}
  {% elif per == 'week' %}
    {% set start = wall - wall % day - (accord.datetime_of(wall).weekday() + 7 * back) * day %}
  {% else %}
    {% set today = accord.datetime_of(wall) %}
    {% set month = today.year * 12 + today.month - 1 - back %}
    {% set start = accord.moment_of(month // 12, month % 12 + 1) %}
  {% endif %}
  {{ return(accord.wall_to_utc(start, timezone)) }}
{% endmacro %}
