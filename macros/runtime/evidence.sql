{# Keeps a rule from passing on misleading data: a time in the future, or a baseline that has no rows. #}

{#
  A copy of a rule about a column's newest time that ignores times more than a day in the future. The copy reads every
  row, while a plain `max` may need only an index. So most tests run the plain rule first, and `look_past_future` runs
  this copy only if it is needed.
#}
{% macro without_future(rule) %}
  {% set time, now, day = rule.parameters.time, accord.utc_now(), 86400000000 %}
  {# Only times close to now are converted to their zone, which is slow and overflows in the year 9999. #}
  {% set roughly = time.column if time.unit
    else (accord.dialect().times or {'to_wall': ''}).to_wall.format(value=time.column) %}
  {% set bounds = [] %}
  {% for moment in (now - day, now + 3 * day) %}
    {% do bounds.append(accord.stored_time(dict(time, kind='whole'), moment) if time.unit
      else accord.moment_literal(moment)) %}
  {% endfor %}
  {% set is_future -%}
    case when {{ roughly }} < {{ bounds[0] }} then false when {{ roughly }} > {{ bounds[1] }} then true
      else {{ accord.instant_sql(time, 'first') }} > {{ accord.moment_literal(now + day) }} end
  {%- endset %}
  {{ return(dict(
    rule, second_look=none,
    measured=dict(rule.measured, of='case when not (' ~ is_future ~ ') then ' ~ time.column ~ ' end'),
    baseline={'count': is_future, 'leaves_out': 'dated more than a day ahead'}
  )) }}
{% endmacro %}


{#
  A `second_look` that checks a rule again if its newest value is over a day in the future. The rule has measured the
  seconds from the newest value to now or, with `since`, from that moment to the newest value.
#}
{% macro look_past_future(rule, scope, result) %}
  {% set since, seconds = rule.parameters.since, (result.number or 0) | float %}
  {% set ahead = 0 - seconds if since is none else seconds - (accord.utc_now() - since) / 1000000 %}
  {{ return(accord.check_alone(accord.without_future(rule), scope) if ahead >= 86400 else none) }}
{% endmacro %}


{#
  A `second_look` for a rule that compares a period's row count with earlier periods. In a long outage the earlier
  periods are empty too, and 0 against 0 would pass. The rule's last recorded baseline is then used instead.
#}
{% macro look_past_outage(rule, scope, result) %}
  {% set is_empty = result.measured == '0' and result.baseline == '0' %}
  {% set series = accord.series_name('period_rows', rule.check, rule.entry.get('row_filter'), [rule.name]) %}
  {% set last = accord.last_results(rule, scope, series).get('') if is_empty else none %}
  {# With `season`, the last result may be from another weekday, and this weekday may always be empty. #}
  {% if last and last.baseline not in (none, '0') and (last.breached or not rule.parameters.season) %}
    {% set result = accord.check_alone(dict(
      rule, second_look=none, baseline={'number': last.baseline},
      wording='no rows in the last whole period, nor in those that it is compared with. Its baseline was {baseline}'
    ), scope)[0] %}
    {% do result.update(reason='baseline-lost', can_accept=true, series=series) if result.breached %}
    {{ return([result]) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
