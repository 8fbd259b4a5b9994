{# Rules that would pass on what is no evidence: a time from the future, or a baseline without rows. #}

{#
  A rule about a time column's newest value, made to leave out times that are more than a day ahead of the clock.
  That reads every row, where a plain `max` may need only an index. So it is mostly left to `look_past_future`.
#}
{% macro without_future(rule) %}
  {% set time, now, day = rule.parameters.time, accord.utc_now(), 86400000000 %}
  {# Only times near the clock are put into their zone, which is slow, and overflows in the year 9999. #}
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


{# A second look, for a rule that has measured the seconds from its newest value to now, or to it from `since`. #}
{% macro look_past_future(rule, scope, result) %}
  {% set since, seconds = rule.parameters.since, (result.number or 0) | float %}
  {% set ahead = 0 - seconds if since is none else seconds - (accord.utc_now() - since) / 1000000 %}
  {{ return(accord.check_alone(accord.without_future(rule), scope) if ahead >= 86400 else none) }}
{% endmacro %}


{#
  A second look, for a rule that compares a period's rows with those of earlier periods. Once those are empty too,
  as in a long outage or an emptied table, the last baseline that it had stands in.
#}
{% macro look_past_outage(rule, scope, result) %}
  {% set is_empty = result.measured == '0' and result.baseline == '0' %}
  {% set series = accord.series_name('period_rows', rule.check, rule.entry.get('row_filter'), [rule.name]) %}
  {% set last = accord.last_results(rule, scope, series).get('') if is_empty else none %}
  {# Under a season, the last result was another weekday's, and this one may always be empty. #}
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
