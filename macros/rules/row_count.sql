{% macro row_count_rule(bounds) %}
  {{ return({
    'check': 'row_count',
    'measured': accord.count_if(),
    'breach': accord.outside_bounds('row_count', 'measured', bounds),
    'limits': accord.describe_bounds(bounds),
    'says': '{measured} rows',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}
