{% macro row_count_delta_rule(max_decrease, max_increase, baseline, row_filter, group) %}
  {% set breaches = [] %}
  {% set limits = [] %}
  {% for name, value, change in [
    ('max_decrease', max_decrease, 'baseline - measured'), ('max_increase', max_increase, 'measured - baseline'),
  ] if value is not none %}
    {% set amount = accord.amount_argument('row_count_delta', name, value) %}
    {% do breaches.append(accord.exceeds(change, amount, 'baseline')) %}
    {% do limits.append(name ~ ' ' ~ amount.text) %}
  {% else %}
    {% do accord.refuse('row_count_delta', 'needs `max_decrease`, `max_increase` or both.') %}
  {% endfor %}

  {{ return(dict(
    accord.delta_measures(baseline, row_filter, group),
    check='row_count_delta', group_by=group,
    breach=breaches | join(' or '), limits=limits | join(', '), idle_under=['empty', 'sample'],
  )) }}
{% endmacro %}


{% macro delta_measures(baseline, row_filter, group) %}
  {% set keys = baseline | list if baseline is mapping else [] %}
  {% if baseline in ('last_run', 'previous_day') %}
    {{ return(accord.delta_from_history(1, baseline == 'previous_day', row_filter, group)) }}
  {% elif keys == ['median_of'] and baseline.median_of is integer and baseline.median_of > 0 %}
    {{ return(accord.delta_from_history(baseline.median_of, false, row_filter, group)) }}
  {% elif keys == ['relation'] %}
    {% set other = accord.relation_argument('row_count_delta', 'baseline.relation', baseline.relation) %}
    {% set other_rows = accord.filtered_rows(other, none) %}
    {{ return({
      'measured': accord.count_if(),
      'baseline': '(select count(*) from ' ~ other_rows ~ ')',
      'other_relation': other_rows,
      'says': '{measured} rows, against {baseline} in ' ~ (other.identifier or 'itself'),
    }) }}
  {% elif keys | reject('in', ('timezone', 'unit')) | sort == ['field', 'per'] and baseline.per in ('hour', 'day', 'week', 'month') %}
    {{ return(accord.delta_between_periods(baseline)) }}
  {% endif %}
  {% do accord.refuse('row_count_delta', '`baseline` must be last_run, previous_day, {median_of: N}, {relation: ref(...)} '
    ~ 'or {field: COLUMN, per: hour, day, week or month}, got ' ~ baseline ~ '.') %}
{% endmacro %}


{% macro delta_from_history(count, before_today, row_filter, group) %}
  {% set filter = none if row_filter is none else accord.text_argument('row_count_delta', 'row_filter', row_filter) %}
  {% set series = accord.count_series(filter, group) if execute else none %}
  {{ return({
    'measured': accord.count_if(),
    'history': {'count': count, 'before_today': before_today},
    'series': series,
    'says': 'the row count went from {baseline} to {measured}',
    'says_first': 'no baseline yet to compare {measured} rows with',
  }) }}
{% endmacro %}


{% macro delta_between_periods(baseline) %}
  {% set column = accord.name_argument('row_count_delta', 'baseline.field', baseline.field) %}
  {% set time = accord.time_column_argument('row_count_delta', column, baseline.get('timezone'), baseline.get('unit')) %}
  {{ return({
    'measured': accord.count_in_period(time, baseline.per, 1),
    'baseline': accord.count_in_period(time, baseline.per, 2),
    'says': '{measured} rows in the last whole ' ~ baseline.per ~ ', against {baseline} in the one before',
  }) }}
{% endmacro %}
