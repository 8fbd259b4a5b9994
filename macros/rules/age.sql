{# Rules about how old a time column's newest or oldest value is. A date counts as the end of that day. #}

{% macro age_rule(check, column, aggregate, timezone, unit) %}
  {% set time = accord.time_column_argument(check, aggregate ~ '(' ~ accord.in_scope(column) ~ ')', timezone, unit) %}
  {{ return({
    'check': check,
    'measured': accord.seconds_between(time['last'], accord.moment_literal(accord.utc_now())),
    'says': 'the ' ~ ('newest ' if aggregate == 'max' else 'oldest ') ~ column ~ ' is {measured} seconds old',
    'says_null': column ~ ' has no value',
    'idle_under': ['empty', 'sample'],
    'instant': time['last'],
  }) }}
{% endmacro %}


{% macro with_max_age(rule, max_age, empty_breaks) %}
  {% set allowed = accord.duration_argument(rule.check, 'max_age', max_age).total_seconds() %}
  {{ return(dict(
    rule,
    measured='floor(' ~ rule.measured ~ ')',
    breach=('measured is null or ' if empty_breaks else '') ~ 'measured > ' ~ allowed,
    limits='max_age ' ~ max_age ~ ' (' ~ accord.number_text(allowed) ~ ' seconds)',
  )) }}
{% endmacro %}


{% macro freshness_rule(column, max_age, timezone, unit) %}
  {{ return(accord.with_max_age(accord.age_rule('freshness', column, 'max', timezone, unit), max_age, true)) }}
{% endmacro %}


{% macro retention_rule(column, max_age, timezone, unit) %}
  {{ return(accord.with_max_age(accord.age_rule('retention', column, 'min', timezone, unit), max_age, false)) }}
{% endmacro %}


{# The newest value must be later than the deadline before the last one that has passed. #}
{% macro available_by_rule(column, deadline, timezone, unit) %}
  {% set found = modules.re.fullmatch('([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d))? *(\\S*)', deadline | string | trim) %}
  {% set zone = found.group(4) or 'UTC' if found else none %}
  {% if zone not in modules.pytz.all_timezones_set %}
    {% do accord.refuse('available_by', '`time` must be such as "07:00 Europe/Berlin", got ' ~ deadline ~ '.') %}
  {% endif %}
  {% set rule = accord.age_rule('available_by', column, 'max', timezone, unit) %}
  {% set now = accord.utc_now() %}
  {% set today = modules.pytz.utc.localize(now).astimezone(modules.pytz.timezone(zone)).replace(
    tzinfo=none, hour=found.group(1) | int, minute=found.group(2) | int, second=found.group(3) | int, microsecond=0) %}
  {% set days_back = 1 if accord.wall_to_utc(today, zone) <= now else 2 %}
  {% set threshold = accord.wall_to_utc(today - modules.datetime.timedelta(days=days_back), zone) %}
  {{ return(dict(
    rule,
    measured='ceil(' ~ accord.seconds_between(accord.moment_literal(threshold), rule.instant) ~ ')',
    breach='measured is null or measured <= 0',
    limits='by ' ~ deadline ~ ', a value later than ' ~ threshold ~ ' UTC',
    says='the newest ' ~ column ~ ' is {measured} seconds after the time that it must be later than',
  )) }}
{% endmacro %}
