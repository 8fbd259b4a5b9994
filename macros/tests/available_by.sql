{#
  Fails if the data has missed its daily deadline. Once Tuesday's 07:00 has passed, for example, the newest value must
  be later than Monday 07:00. A time more than a day in the future does not count.

  time      the daily deadline, such as 07:00 Europe/Berlin
  days      the days of the week that have the deadline, such as [mon, tue]
  timezone  the zone of a time column that has none (default UTC)
  unit      s or ms, for a time stored as an epoch
  private   true to keep the measured value out of logs and history
#}
{% test available_by(
  model, column_name=none, time=none, timezone=none, unit=none, private=false, row_filter=none, monitor=false,
  days=none
) %}
  {% do accord.refuse_unknown('available_by', kwargs) if kwargs %}
  {% set clock = '([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?' %}
  {% set found = accord.whole_match(clock ~ ' *(\\S*)', time | string | trim) %}
  {% if not found %}
    {% do accord.refuse('available_by', '`time` must be such as "07:00 Europe/Berlin", got ' ~ time ~ '.') %}
  {% endif %}
  {% set zone = accord.time_column_argument('available_by', none, found[4], none).timezone %}
  {% set column = accord.column_argument('available_by', column_name) %}
  {% set time_column = accord.time_column_argument('available_by', column, timezone, unit) %}

  {% set now, day = accord.utc_now(), 86400000000 %}
  {% set midnight = (now + accord.utc_offset(now, zone)) // day * day %}
  {% set due_today = midnight + accord.moment_of(1970, 1, 1, found[1] | int, found[2] | int, found[3] | int) %}
  {% set weekdays, passed = accord.days_argument('available_by', days), [] %}
  {% for back in range(0 if accord.wall_to_utc(due_today, zone) <= now else 1, 8) %}
    {% set due = due_today - back * day %}
    {% do passed.append(due) if not weekdays or accord.datetime_of(due).weekday() in weekdays %}
  {% endfor %}
  {% set threshold = accord.wall_to_utc(passed[0] - day, zone) %}

  {% set rule = accord.rule(
    model, 'available_by', row_filter=row_filter, monitor=monitor, private=private,
    measured=accord.measured_age(time_column, 'max', since=threshold), safe_on=time_column.safe_on,
    limits=[{'operator': '<=', 'value': 0}], needs_number=true,
    limit_text='by ' ~ time ~ (' on ' ~ days | join(', ') if days else '')
      ~ ', a value later than ' ~ accord.moment_text(threshold) ~ ' UTC',
    wording='the newest {subject} is {measured} seconds after the time that it must be later than',
    wording_if_null='{subject} has no value', subject=column,
    second_look=accord.look_past_future, parameters={'time': time_column, 'since': threshold}
  ) %}
  {% set is_one_look = execute and accord.reads_ephemeral() %}
  {{ return(accord.test_query(model, accord.without_future(rule) if is_one_look else rule)) }}
{% endtest %}
