{# SQL for times, from the warehouse's facts. #}

{#
  The `first` or `last` instant of a time column, or of a `value` from it, as a UTC timestamp without a zone. The two
  differ only for a date. `time` is from `time_column_argument`.
#}
{% macro instant_sql(time, end, value=none) -%}
  {%- set value, times = value or time.column, accord.dialect().times -%}
  {%- if time.unit -%}
    {%- set per_unit = 1000 if time.unit == 's' else 1 -%}
    {{ return(accord.dialect_sql('epoch_to_utc', expression=value, milliseconds_per_unit=per_unit)) }}
  {%- elif not times -%}
    {{ return(accord.dialect_sql('times')) }}
  {%- endif -%}
  {%- set wall = times.to_wall.format(value=value) -%}
  {%- if end == 'last' -%}
    {%- set wall -%}
      (case when {{ times.is_date.format(value=value) }} then {{ times.to_end_of_day.format(value=wall) }}
        else {{ wall }} end)
    {%- endset -%}
  {%- endif -%}
  {%- if time.timezone != 'UTC' -%}
    {%- set wall = times.wall_to_utc.format(value=wall, zone=accord.text_literal(time.timezone)) -%}
  {%- endif -%}
  (case when {{ times.is_zoned.format(value=value) }} then {{ times.zoned_to_utc.format(value=value) }}
    else {{ wall }} end)
{%- endmacro %}


{% macro seconds_between(earlier, later) %}
  {% set sql = accord.dialect().seconds_between %}
  {{ return(sql.format(earlier=earlier, later=later) if sql else dbt.datediff(earlier, later, 'second')) }}
{% endmacro %}


{#
  A rule's `measured`: the seconds from a time column's `max` or `min` to now or, with `since`, from that
  moment to it. A date counts as the end of that day.
#}
{% macro measured_age(time, pick, since=none) %}
  {% set instant = accord.instant_sql(time, 'last', pick ~ '({0})') %}
  {% set aggregate -%}
    {%- if since is none -%}
      floor({{ accord.seconds_between(instant, accord.moment_literal(accord.utc_now())) }})
    {%- else -%}
      ceil({{ accord.seconds_between(accord.moment_literal(since), instant) }})
    {%- endif -%}
  {%- endset %}
  {{ return({'aggregate': aggregate, 'of': time.column}) }}
{% endmacro %}
