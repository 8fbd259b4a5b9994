{% macro expression_rule(sql) %}
  {{ return({'check': 'expression', 'violation': 'not ' ~ accord.sql_argument('expression', 'sql', sql)}) }}
{% endmacro %}


{% macro metric_rule(rows, sql, column, bounds, outside, private) %}
  {% set query = accord.sql_argument('metric', 'sql', sql) %}
  {% if '{field}' in query %}
    {% set query = query.replace('{field}', accord.column_argument('metric', column)) %}
  {% endif %}
  {{ return({
    'check': 'metric',
    'own_query': true,
    'measured': '(with accord_model as (select * from ' ~ rows ~ ') select * from ' ~ query.replace('{model}', 'accord_model') ~ ' accord_metric)',
    'breach': ['measured is null', accord.is_nan('measured'), 
      ('not ' if outside else '') ~ '(' ~ accord.outside_bounds('metric', 'measured', bounds) ~ ')'] | join(' or '),
    'limits': ('outside ' if outside else '') ~ accord.describe_bounds(bounds),
    'private': private,
    'says': 'the query gave {measured}',
    'says_null': 'the query gave no row or NULL instead of a number',
    'idle_under': ['empty', 'sample'],
  }) }}
{% endmacro %}
