{#
  Fails if a statistic has moved too far from its value in earlier periods or runs.

  of            rows, mean, median, stddev, sum, min, max, null_ratio, distinct or distribution
  per           hour, day, week or month, to compare whole periods; without it, runs are compared
  time_field    the column by which a row belongs to a period
  timezone      the zone of those periods, and of a time column that has none (default UTC)
  unit          s or ms, for a time stored as an epoch
  periods       how many earlier periods or runs make the baseline (default 8)
  season        day or week, to compare only with the same hour of the day, or with the same weekday
  baseline      accepted, for the first run or the last accepted one; or {relation: ref(...)}
  max_change    an amount or a percentage, either way
  max_increase  the same, upwards
  max_decrease  the same, downwards
  min_change    an amount or a percentage: a move this small never breaks the rule
  deviations    a number of robust deviations
  max_distance  for a distribution: half the sum of the shares' differences
  group_by      a column or several, to compare each group with its own past
  private       true to keep the column's values out of logs and history
#}
{% test drift(
  model, column_name=none, of=none, per=none, time_field=none, timezone=none, unit=none, periods=8, season=none,
  baseline=none, max_change=none, deviations=none, max_distance=none, private=false, row_filter=none, monitor=false,
  max_increase=none, max_decrease=none, min_change=none, group_by=none
) %}
  {% do accord.refuse_unknown('drift', kwargs) if kwargs %}
  {% set column = none if of == 'rows' else accord.column_argument('drift', column_name) %}
  {% set statistic = accord.drift_statistic(of, column) %}

  {% set limits, words = {'percentages': []}, [] %}
  {% for name, given in (
    ('max_change', max_change), ('max_increase', max_increase), ('max_decrease', max_decrease),
    ('deviations', deviations), ('max_distance', max_distance), ('min_change', min_change),
  ) %}
    {% set is_percent = name not in ('deviations', 'max_distance') and (given | string | trim).endswith('%') %}
    {% do limits.percentages.append(name) if is_percent %}
    {% set number = (given | string).rstrip('% ') if is_percent else given %}
    {% set limit = none if given is none else accord.number_argument('drift', name, number) | float %}
    {% if limit is not none and (limit < 0 or (name == 'max_distance' and limit >= 1)) %}
      {% do accord.refuse('drift', '`' ~ name ~ '` must be 0 or more, and a distance below 1, got ' ~ given ~ '.') %}
    {% elif limit is not none and (name == 'max_distance') != (of == 'distribution') %}
      {% do accord.refuse('drift', '`of: ' ~ of ~ '` takes no `' ~ name ~ '`.') %}
    {% endif %}
    {% do limits.update({name: limit}) %}
    {% do words.append(name ~ ' ' ~ given) if limit is not none %}
  {% endfor %}
  {% if not words or words[0].startswith('min_change') %}
    {% do accord.refuse('drift', 'needs `max_change`, `max_increase`, `max_decrease` or `deviations`, or for a'
      ~ ' distribution `max_distance`.') %}
  {% endif %}
  {% do limits.update(text=words | join(', ')) %}

  {% set other = accord.relation_argument('drift', 'baseline.relation', baseline.get('relation'))
    if baseline is mapping else none %}
  {% set is_hidden = private and statistic.shows_values %}
  {% if per not in (none, 'hour', 'day', 'week', 'month') %}
    {% do accord.refuse('drift', '`per` must be hour, day, week or month, got ' ~ per ~ '.') %}
  {% elif periods is not integer or periods < 3 or periods > 200 %}
    {% do accord.refuse('drift', '`periods` must be from 3 to 200, got ' ~ periods ~ '.') %}
  {% elif season not in (none, 'day', 'week') or (season and per in (season, 'week', 'month')) %}
    {% do accord.refuse('drift', '`season` must be day or week, and longer than `per`, got ' ~ season ~ '.') %}
  {% elif baseline is not mapping and baseline not in (none, 'accepted') %}
    {% do accord.refuse('drift', '`baseline` must be accepted or {relation: ref(...)}, got ' ~ baseline ~ '.') %}
  {% elif baseline and (per or season or deviations is not none) %}
    {% do accord.refuse('drift', '`baseline` is one value, so it takes no `per`, `season` or `deviations`.') %}
  {% elif is_hidden and not (per or other) %}
    {% do accord.refuse('drift', 'the ' ~ of ~ " of a sensitive column can't be kept in the history."
      ~ ' Give `per`.') %}
  {% endif %}

  {% set time = accord.time_column_argument(
    'drift', accord.name_argument('drift', 'time_field', time_field), timezone, unit
  ) if per else none %}
  {% set kind = 'drift_periods' if per else 'drift_accepted' if baseline else 'drift' %}
  {% set group = accord.group_argument('drift', group_by) %}
  {% set history = {
    'series': accord.series_name(kind, 'drift', row_filter, [of, column, per, season, 'private' if private, group]),
    'runs': 1 if per or baseline else periods,
    'season': none if per else season,
    'kept': 'accepted' if per else 'first' if baseline else 'good',
    'counts_monitors': true,
  } %}
  {% set shares_pass = statistic.aggregate and not (per or other or group) %}
  {% set rule = accord.rule(
    model, 'drift', row_filter=row_filter, monitor=monitor, private=private, group_by=group,
    measured=statistic if shares_pass else {'query': accord.drift_sql}, judged_by=accord.judge_drift,
    baseline={'relation': other} if other else {'history': history}, limit_text=limits.text,
    period=accord.last_periods(per, 1, time.timezone)[0] if per else none,
    parameters={
      'of': of, 'statistic': statistic, 'limits': limits, 'is_hidden': is_hidden,
      'time': time, 'per': per, 'periods': periods, 'season': season,
    }
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
