{#
  Turns a rule from macros/rules/ into a dbt test's query. A rule is a mapping with `check` and one of:

    violation   a predicate that is true for an offending row of `accord_rows`
    offenders   a query for what offends, where that is not single rows
    measured    an aggregate over `accord_rows`; `breach` is a predicate over `measured` and `baseline`

  `idle_under` lists the partial builds in which the rule means nothing.
#}
{% macro test_query(relation, rule, row_filter=none, tolerance=none, monitor=false, column_name='') %}
  {% set rows = accord.rows_of(rule.check, relation, row_filter) %}
  {% set allowed = none if tolerance is none else accord.amount_argument(rule.check, 'tolerance', tolerance) %}
  {% if monitor is not boolean %}
    {% do accord.refuse(rule.check, '`monitor` must be true or false, got ' ~ monitor ~ '.') %}
  {% elif not execute %}
    {{ return('') }}
  {% endif %}

  {% if 'idle_under' in rule and accord.partial_build() in rule.idle_under %}
    {{ return('-- accord.' ~ rule.check ~ ' stands down under --' ~ accord.partial_build()
      ~ '\nselect * from (select 1 as idle) accord_idle where 1 = 0') }}
  {% elif 'measured' in rule %}
    {{ return(accord.measured_query(rule, rows, none, monitor)) }}
  {% endif %}

  {% if '[]' in column_name %}
    {% do rule.update(violation=accord.for_any_item(column_name, rule.violation)) %}
  {% endif %}
  {% set offenders = rule.get('offenders') or 'select *\nfrom ' ~ rows ~ '\nwhere ' ~ rule.violation %}
  {% if allowed is none and not monitor %}
    {{ return(offenders) }}
  {% endif %}
  {{ return(accord.measured_query(accord.tolerant_rule(rule.check, rows, offenders, allowed), rows, offenders, monitor)) }}
{% endmacro %}


{# The subquery also hides the alias that dbt gives a relation under --empty or a `where` config. #}
{% macro rows_of(check, relation, row_filter) %}
  {% set filter = '' if row_filter is none else ' where ' ~ accord.sql_argument(check, 'row_filter', row_filter) %}
  {{ return('(select * from ' ~ relation ~ filter ~ ') accord_rows') }}
{% endmacro %}


{# dbt reports 0 failures for any test that passes, so a rule with slack counts for itself. #}
{% macro tolerant_rule(check, rows, offenders, allowed) %}
  {% set allowed = allowed or {'number': '0', 'percent': false, 'text': '0'} %}
  {{ return({
    'check': check,
    'standalone': true,
    'measured': '(select count(*) from (' ~ offenders ~ ') accord_offenders)',
    'baseline': '(select count(*) from ' ~ rows ~ ')' if allowed.percent else none,
    'breach': accord.exceeds('measured', allowed, 'baseline'),
    'limits': 'tolerance ' ~ allowed.text,
    'says': '{measured} offending' ~ (' in {baseline} rows' if allowed.percent else ''),
  }) }}
{% endmacro %}
