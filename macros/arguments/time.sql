{# Moments are Python datetimes in UTC without a zone. The connection's time zone is never used. #}

{% macro real_now() %}
  {{ return(modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none)) }}
{% endmacro %}


{% macro utc_now() %}
  {% set fixed = var('accord_now', none) %}
  {% set now = (model.get('accord_clock') or accord.real_now()) if fixed is none else accord.parse_moment(fixed, 'UTC') %}
  {% if now is none %}
    {% do exceptions.raise_compiler_error('accord: the var `accord_now` must be a UTC timestamp such as 2030-01-31 07:00:00, got ' ~ fixed ~ '.') %}
  {% endif %}
  {{ return(now) }}
{% endmacro %}


{# An ISO date or timestamp, read in `timezone` unless it has an offset. None for anything else. #}
{% macro parse_moment(value, timezone) %}
  {% set found = modules.re.fullmatch(
    '(\\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])(?:[T ]([01]\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d)(?:[.](\\d{1,6})\\d*)?)?)?'
    ~ ' *(Z|UTC|([-+])(\\d\\d):?(\\d\\d)?)?', value | string | trim) %}
  {% if not found %}
    {{ return(none) }}
  {% endif %}
  {% set parts = found.groups('0') %}
  {% set wall = modules.datetime.datetime(*(parts[:6] | map('int') | list), microsecond=parts[6].ljust(6, '0') | int) %}
  {% if not found.group(8) %}
    {{ return(accord.wall_to_utc(wall, timezone)) }}
  {% endif %}
  {% set offset = modules.datetime.timedelta(hours=parts[9] | int, minutes=parts[10] | int) %}
  {{ return(wall + offset if parts[8] == '-' else wall - offset) }}
{% endmacro %}


{% macro wall_to_utc(wall, timezone) %}
  {# The years 1 and 9999 stand for "always" and "never", and overflow when shifted. #}
  {% if timezone == 'UTC' or wall.year in (1, 9999) %}
    {{ return(wall) }}
  {% endif %}
  {{ return(modules.pytz.timezone(timezone).localize(wall).astimezone(modules.pytz.utc).replace(tzinfo=none)) }}
{% endmacro %}


{% macro duration_argument(check, name, value) %}
  {% set seconds_in = {
    's': 1, 'sec': 1, 'second': 1, 'm': 60, 'min': 60, 'minute': 60, 'h': 3600, 'hr': 3600, 'hour': 3600,
    'd': 86400, 'day': 86400, 'w': 604800, 'week': 604800, 'mo': 2592000, 'month': 2592000,
    'y': 31536000, 'yr': 31536000, 'year': 31536000,
  } %}
  {% set text = value | string | trim | lower %}
  {% set iso = modules.re.fullmatch('p([0-9.ymwd]*)(?:t([0-9.hms]+))?', text) %}
  {% if iso %}
    {% set text = iso.group(1).replace('m', 'mo') ~ (iso.group(2) or '') %}
  {% endif %}
  {% set part = '([0-9]*[.]?[0-9]+) *(' ~ seconds_in | sort(reverse=true) | join('|') ~ ')s?(?![a-z])[ ,]*' %}
  {% if not modules.re.fullmatch('(?:' ~ part ~ ')+', text) or modules.re.search('[0-9 ]ms', text) %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a duration such as 15 minutes, 2h or PT15M, got ' ~ value ~ '.') %}
  {% endif %}
  {% set seconds = [] %}
  {% for count, unit in modules.re.findall(part, text) %}
    {% do seconds.append(count | float * seconds_in[unit]) %}
  {% endfor %}
  {{ return(modules.datetime.timedelta(seconds=seconds | sum)) }}
{% endmacro %}


{# A date, a timestamp, or `now` plus or minus a duration. #}
{% macro moment_argument(check, name, value, timezone) %}
  {% set relative = modules.re.fullmatch('now *(?:([-+]) *(.+))?', value | string | trim, modules.re.I) %}
  {% if relative %}
    {% set shift = accord.duration_argument(check, name, relative.group(2) or '0s') %}
    {{ return(accord.utc_now() - shift if relative.group(1) == '-' else accord.utc_now() + shift) }}
  {% endif %}
  {% set moment = accord.parse_moment(value, timezone) %}
  {% if moment is none %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a number, a date, a timestamp or such as "now - 1 day", got ' ~ value ~ '.') %}
  {% endif %}
  {{ return(moment) }}
{% endmacro %}


{# A time column as {first, last, timezone}: SQL for the first and the last instant, in UTC, that a value
   stands for. They differ only for a date, which lasts all day. #}
{% macro time_column_argument(check, expression, timezone, unit) %}
  {% set zone = timezone or 'UTC' %}
  {% if zone != 'UTC' and zone not in modules.pytz.all_timezones_set %}
    {% do accord.refuse(check, '`timezone` must be a zone name such as Europe/Berlin, got ' ~ zone ~ '.') %}
  {% elif unit not in (none, 's', 'ms') %}
    {% do accord.refuse(check, '`unit` must be s or ms, for a time stored as an epoch, got ' ~ unit ~ '.') %}
  {% elif unit %}
    {% set instant = accord.epoch_to_utc(expression, 1000 if unit == 's' else 1) %}
    {{ return({'first': instant, 'last': instant, 'timezone': zone}) }}
  {% endif %}
  {{ return({'first': accord.to_utc(expression, zone, false), 'last': accord.to_utc(expression, zone, true), 'timezone': zone}) }}
{% endmacro %}


{% macro moment_literal(moment) %}
  {{ return("cast('" ~ moment.isoformat(' ') ~ "' as " ~ accord.timestamp_type() ~ ')') }}
{% endmacro %}


{# The start of the period that is `back` periods before the current one, by the calendar of `timezone`. #}
{% macro period_start(per, back, timezone) %}
  {% set now = accord.utc_now() %}
  {% set delta = modules.datetime.timedelta %}
  {% set wall = modules.pytz.utc.localize(now).astimezone(modules.pytz.timezone(timezone)).replace(tzinfo=none) %}
  {% set midnight = wall.replace(hour=0, minute=0, second=0, microsecond=0) %}
  {% if per == 'hour' %}
    {{ return(now - delta(hours=back, minutes=wall.minute, seconds=wall.second, microseconds=wall.microsecond)) }}
  {% elif per == 'day' %}
    {% set start = midnight - delta(days=back) %}
  {% elif per == 'week' %}
    {% set start = midnight - delta(days=wall.weekday(), weeks=back) %}
  {% else %}
    {% set month = wall.year * 12 + wall.month - 1 - back %}
    {% set start = midnight.replace(year=month // 12, month=month % 12 + 1, day=1) %}
  {% endif %}
  {{ return(accord.wall_to_utc(start, timezone)) }}
{% endmacro %}
