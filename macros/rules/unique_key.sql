{% macro unique_key_rule(rows, columns, window=none, time_field=none, timezone=none, unit=none) %}
  {% if (window is none) != (time_field is none) %}
    {% do accord.refuse('unique_key', '`window` and `time_field` go together.') %}
  {% endif %}
  {% set offenders -%}
    select {{ columns | join(', ') }}, count(*) as accord_repeats
    from {{ rows }}
    where {{ columns | join(' is not null and ') }} is not null
    {%- if window is not none %}
      {%- set time = accord.time_column_argument('unique_key', accord.name_argument('unique_key', 'time_field', time_field), timezone, unit) %}
      and {{ time['last'] }} >= {{ accord.moment_literal(accord.utc_now() - accord.duration_argument('unique_key', 'window', window)) }}
    {%- endif %}
    group by {{ columns | join(', ') }}
    having count(*) > 1
  {%- endset %}
  {% set key = accord.in_scope(columns[0]) %}
  {{ return({
    'check': 'unique_key',
    'offenders': offenders,
    'counted': accord.count_repeats(columns, rows, offenders),
    'screen': 'count(' ~ key ~ ') - count(distinct ' ~ key ~ ')' if columns | length == 1 else none,
  }) }}
{% endmacro %}
