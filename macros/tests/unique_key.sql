{#
  Fails for each key value that repeats. A key with a NULL in it passes.

  fields              the columns of a composite key
  window, time_field  look only at rows whose time_field is within this duration of now
  timezone            the zone of a time column that has none (default UTC)
  unit                s or ms, for a time stored as an epoch
  row_filter          SQL for the rows to check
  tolerance           how many may offend: a number or a percentage of the rows
  monitor             true to record the result and always pass
#}
{% test unique_key(
  model, column_name=none, fields=none, window=none, time_field=none, timezone=none, unit=none, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('unique_key', kwargs,
      'fields, window, time_field, timezone, unit, row_filter, tolerance, monitor') %}
  {% endif %}
  {% set key = accord.key_argument('unique_key', 'column_name', column_name, 'fields', fields) %}
  {% set is_recent = none %}
  {% if (window is none) != (time_field is none) %}
    {% do accord.refuse('unique_key', '`window` and `time_field` go together.') %}
  {% elif window is not none %}
    {% set column = accord.name_argument('unique_key', 'time_field', time_field) %}
    {% set time = accord.time_column_argument('unique_key', column, timezone, unit) %}
    {% set start = accord.utc_now() - accord.duration_argument('unique_key', 'window', window) %}
    {% set is_recent = accord.instant_sql(time, 'last') ~ ' >= ' ~ accord.moment_literal(start) %}
  {% endif %}
  {% set rule = accord.rule(
    model, 'unique_key', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    offenders=accord.repeated_keys_sql, measured={'query': accord.repeated_key_count_sql},
    quick_count={'aggregate': 'count({0}) - count(distinct {0})', 'of': key[0]} if key | length == 1 else none,
    parameters={'key': key, 'is_recent': is_recent}
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro repeated_keys_sql(rule, scope) -%}
  {%- set key = rule.parameters.key -%}
  select {{ key | join(', ') }}, count(*) as accord_repeats
  from {{ scope.rows }}
  where {{ key | join(' is not null and ') }} is not null
    {%- if rule.parameters.is_recent %}
    and {{ rule.parameters.is_recent }}
    {%- endif %}
  group by {{ key | join(', ') }}
  having count(*) > 1
{%- endmacro %}


{% macro repeated_key_count_sql(rule, scope) %}
  {{ return(accord.count_repeats(rule.parameters.key, scope.rows, accord.repeated_keys_sql(rule, scope))) }}
{% endmacro %}
