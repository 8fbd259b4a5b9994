{#
  Time is kept in integers. A moment is a number of microseconds since 1970 in UTC, and a duration is a number of
  microseconds too. dbt 1 and v2 treat datetimes differently, so a datetime is used only to look up a date or a zone's
  offset. A wall time is what a local clock shows, kept as if it were UTC: 07:00 in Berlin is kept as the moment 07:00
  UTC. The connection's time zone is never used.
#}


{# The current moment, which the var `accord_now` can fix. With `is_real`, that var is ignored. #}
{% macro utc_now(is_real=false) %}
  {% set fixed = var('accord_now', none) %}
  {% if is_real or fixed is none %}
    {{ return((modules.datetime.datetime.now(modules.pytz.utc).timestamp() * 1000000) | round | int) }}
  {% endif %}
  {% set now = accord.parse_moment(fixed, 'UTC') %}
  {% if now is none %}
    {% do exceptions.raise_compiler_error(
      'accord: the var `accord_now` must be a UTC timestamp such as 2030-01-31 07:00:00, got ' ~ fixed ~ '.') %}
  {% endif %}
  {{ return(now) }}
{% endmacro %}


{# The moment to the second, as a datetime in UTC. #}
{% macro datetime_of(moment) %}
  {% set seconds = moment // 1000000 %}
  {% set since = modules.datetime.timedelta(days=seconds // 86400, seconds=seconds % 86400) %}
  {{ return(modules.datetime.datetime(1970, 1, 1, tzinfo=modules.pytz.utc) + since) }}
{% endmacro %}


{% macro moment_of(year, month, day=1, hour=0, minute=0, second=0) %}
  {% set month_start = modules.datetime.datetime(year, month, 1, tzinfo=modules.pytz.utc).timestamp() | int %}
  {{ return((month_start + (day - 1) * 86400 + hour * 3600 + minute * 60 + second) * 1000000) }}
{% endmacro %}


{% macro moment_text(moment) %}
  {% set iso = accord.datetime_of(moment).isoformat() %}
  {% set fraction = '.' ~ ((1000000 + moment % 1000000) | string)[1:] if moment % 1000000 else '' %}
  {{ return(iso[:10] ~ ' ' ~ iso[11:19] ~ fraction) }}
{% endmacro %}


{% macro moment_literal(moment) -%}
  cast('{{ accord.moment_text(moment) }}' as {{ accord.dialect().timestamp_type }})
{%- endmacro %}


{# An ISO date or timestamp, read in `timezone` unless it has an offset. None for anything else. #}
{% macro parse_moment(value, timezone) %}
  {% set date = '((?!0000)[0-9]{4})-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])' %}
  {% set time = '([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.]([0-9]+))?)?' %}
  {% set zone = '(Z|UTC|([-+])([0-9]{2}):?([0-9]{2})?)' %}
  {% set found = accord.whole_match(date ~ '(?:[T ]' ~ time ~ ')? *' ~ zone ~ '?', value | string | trim) %}
  {% if not found %}
    {{ return(none) }}
  {% endif %}
  {% set text, year, month, day, hour, minute, second, fraction, has_zone, sign, zone_hours, zone_minutes = found %}
  {% set wall = accord.moment_of(year | int, month | int, day | int, hour | int, minute | int, second | int)
    + ((fraction or '') ~ '000000')[:6] | int %}
  {% if accord.moment_text(wall)[:10] != text[:10] %}
    {{ return(none) }}
  {% elif not has_zone %}
    {{ return(accord.wall_to_utc(wall, timezone)) }}
  {% endif %}
  {% set offset = (zone_hours | int * 60 + zone_minutes | int) * 60000000 %}
  {{ return(wall + offset if sign == '-' else wall - offset) }}
{% endmacro %}


{# How far the zone's clocks are ahead of UTC at the moment. #}
{% macro utc_offset(moment, timezone) %}
  {% if timezone == 'UTC' %}
    {{ return(0) }}
  {% endif %}
  {% set local = accord.datetime_of(moment).astimezone(modules.pytz.timezone(timezone)) %}
  {% set wall = accord.moment_of(local.year, local.month, local.day, local.hour, local.minute, local.second) %}
  {{ return(wall - moment // 1000000 * 1000000) }}
{% endmacro %}


{#
  The moment of a wall time in a zone. When the clocks go back and show a time twice, it is the later moment. When they
  go forward and skip a time, the offset from before the change applies.
#}
{% macro wall_to_utc(wall, timezone) %}
  {# The years 1 and 9999 stand for "always" and "never", and overflow when shifted. #}
  {% if timezone == 'UTC' or accord.datetime_of(wall).year in (1, 9999) %}
    {{ return(wall) }}
  {% endif %}
  {% set day = 86400000000 %}
  {% set later = accord.utc_offset(wall + day, timezone) %}
  {% if accord.utc_offset(wall - later, timezone) == later %}
    {{ return(wall - later) }}
  {% endif %}
  {{ return(wall - accord.utc_offset(wall - day, timezone)) }}
{% endmacro %}


{# Whether a day, such as "2030-01-31 UTC", is today or later. Today is fixed the first time that a run asks. #}
{% macro has_not_passed(day) %}
  {% set today = accord.remember('run', 'today', accord.moment_text(accord.utc_now())[:10], replace=false) %}
  {{ return(today <= day[:10]) }}
{% endmacro %}
