{#
  Fails if the number of rows has moved too far from a baseline.

  max_decrease, max_increase  rows, or a percentage of the baseline
  baseline                    last_run, previous_day, {median_of: N}, {relation: ref(...)} or {field: COLUMN, per: day}
  season                      week, to compare only with the same day of the week
  group_by                    a column or several, to compare each group's count with its own baseline
#}
{% test row_count_delta(
  model, max_decrease=none, max_increase=none, baseline='last_run', group_by=none, row_filter=none, monitor=false,
  season=none
) %}
  {% do accord.refuse_unknown('row_count_delta', kwargs) if kwargs %}
  {% set limits, words = [], [] %}
  {% for change, value in (('decrease', max_decrease), ('increase', max_increase)) if value is not none %}
    {% set amount = accord.amount_argument('row_count_delta', 'max_' ~ change, value) %}
    {% do limits.append(dict(amount, change=change)) %}
    {% do words.append('max_' ~ change ~ ' ' ~ amount.text) %}
  {% else %}
    {% do accord.refuse('row_count_delta', 'needs `max_decrease`, `max_increase` or both.') %}
  {% endfor %}
  {% set group = accord.group_argument('row_count_delta', group_by) %}
  {% set counts = accord.baseline_argument(baseline, row_filter, group, season) %}
  {% set rule = accord.rule(
    model, 'row_count_delta', row_filter=row_filter, monitor=monitor,
    measured={'count': counts.counted}, baseline=counts.baseline, group_by=group, period=counts.get('period'),
    limits=limits, limit_text=words | join(', '), wording=counts.wording, subject=counts.subject,
    second_look=accord.look_past_outage if counts.counted else none, parameters={'season': season}
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{#
  Reads the `baseline` argument. Returns the predicate for the rows that are `counted` (none for all rows), and the
  rule's `baseline`, `wording` and `subject`.
#}
{% macro baseline_argument(baseline, row_filter, group, season) %}
  {% set keys = baseline | list | sort if baseline is mapping else [] %}
  {% set is_median = keys == ['median_of'] and baseline.median_of is integer and baseline.median_of > 0 %}
  {% if season not in (none, 'week') or (season and keys and not is_median and baseline.per not in ('hour', 'day')) %}
    {% do accord.refuse('row_count_delta', '`season` must be week, with a baseline of runs, hours or days.') %}
  {% elif baseline in ('last_run', 'previous_day') or is_median %}
    {% set history = {
      'series': accord.series_name('row_count', 'row_count_delta', row_filter, [group]),
      'season': season,
      'runs': baseline.median_of if is_median else 1,
      'before_today': baseline == 'previous_day',
    } %}
    {{ return({
      'counted': none, 'baseline': {'history': history},
      'wording': 'the row count went from {baseline} to {measured}', 'subject': none,
    }) }}

  {% elif keys == ['relation'] %}
    {% set other = accord.relation_argument('row_count_delta', 'baseline.relation', baseline.relation) %}
    {{ return({
      'counted': none, 'baseline': {'relation': other},
      'wording': '{measured} row{s}, against {baseline} in {subject}',
      'subject': 'itself' if other is string else other.identifier,
    }) }}

  {% elif keys | reject('in', ('timezone', 'unit')) | list == ['field', 'per']
      and baseline.per in ('hour', 'day', 'week', 'month') %}
    {% set column = accord.name_argument('row_count_delta', 'baseline.field', baseline.field) %}
    {% set timezone, unit = baseline.get('timezone'), baseline.get('unit') %}
    {% set time = accord.time_column_argument('row_count_delta', column, timezone, unit) %}
    {% set periods = accord.whole_periods(time, baseline.per, 3 if season else 2, season) %}
    {{ return({
      'counted': periods.predicates[0], 'baseline': {'count': periods.predicates[1]}, 'period': periods['last'],
      'wording': '{measured} row{s} in the last whole {subject}, against {baseline} '
        ~ ('a week before' if season else 'in the one before'),
      'subject': baseline.per,
    }) }}
  {% endif %}
  {% do accord.refuse('row_count_delta', '`baseline` must be last_run, previous_day, {median_of: N}, '
    ~ '{relation: ref(...)} or {field: COLUMN, per: hour, day, week or month}, got ' ~ baseline ~ '.') %}
{% endmacro %}
