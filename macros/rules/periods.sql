{# Rules about the rows of whole periods, by the calendar of the time column's zone. #}

{% macro count_in_period(time, per, back) %}
  {{ return(accord.count_if(time['first'] ~ ' >= ' ~ accord.moment_literal(accord.period_start(per, back, time.timezone))
    ~ ' and ' ~ time['first'] ~ ' < ' ~ accord.moment_literal(accord.period_start(per, back - 1, time.timezone)))) }}
{% endmacro %}


{% macro volume_rule(time, per, bounds) %}
  {% if per not in ('hour', 'day') %}
    {% do accord.refuse('volume', '`per` must be hour or day, got ' ~ per ~ '.') %}
  {% endif %}
  {{ return({
    'check': 'volume',
    'measured': accord.count_in_period(time, per, 1),
    'breach': accord.outside_bounds('volume', 'measured', bounds),
    'limits': accord.describe_bounds(bounds),
    'says': '{measured} rows in the last whole ' ~ per,
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}


{% macro completeness_rule(time, min, expected) %}
  {% set share = accord.amount_argument('completeness', 'min', min) %}
  {% if not share.percent %}
    {% do accord.refuse('completeness', '`min` must be a percentage such as 99%, got ' ~ min ~ '.') %}
  {% endif %}
  {% set rule = {
    'check': 'completeness',
    'measured': accord.count_in_period(time, 'day', 1),
    'breach': 'measured * 100 < ' ~ accord.exact_number(share.number) ~ ' * baseline',
    'limits': 'min ' ~ share.text,
    'says': '{measured} rows in the last whole day, against ' ~ ('a median of' if expected is none else 'an expected') ~ ' {baseline}',
    'idle_under': ['empty', 'sample'],
  } %}
  {% if expected is not none %}
    {{ return(dict(rule, baseline=accord.number_argument('completeness', 'expected', expected))) }}
  {% endif %}

  {# The median of seven is the largest value that at least four of them reach. #}
  {% set parts = [] %}
  {% set candidates = [] %}
  {% for day in range(1, 8) %}
    {% do parts.append(accord.count_in_period(time, 'day', day + 1)) %}
    {% set reaching %}{% for other in range(1, 8) %} + case when accord_part_{{ other }} >= accord_part_{{ day }} then 1 else 0 end{% endfor %}{% endset %}
    {% do candidates.append('case when 0' ~ reaching ~ ' >= 4 then accord_part_' ~ day ~ ' else 0 end') %}
  {% endfor %}
  {{ return(dict(rule, parts=parts, baseline='greatest(' ~ candidates | join(', ') ~ ')')) }}
{% endmacro %}
