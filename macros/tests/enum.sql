{#
  Fails for each row whose value is not listed.

  values      the allowed values; quote text that YAML would read as something else, such as 'NO'
  row_filter  SQL for the rows to check
  tolerance   how many may offend: a number or a percentage of the rows
  monitor     true to record the result and always pass
#}
{% test enum(model, column_name=none, values=none, row_filter=none, tolerance=none, monitor=false) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('enum', kwargs, 'values, row_filter, tolerance, monitor') %}
  {% endif %}
  {% set rule = accord.rule(
    model, 'enum', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation=accord.is_unlisted_sql(accord.column_argument('enum', column_name), values), column_name=column_name
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro is_unlisted_sql(column, values) %}
  {% set texts, others, differences = [], [], [] %}
  {# A NULL in the list would make `not in` pass every row. #}
  {% for value in accord.list_argument('enum', 'values', values) if value is not none %}
    {% if value is string %}
      {% do texts.append(accord.text_literal(value)) %}
    {% elif value is boolean or value is integer %}
      {% do others.append(value | string | lower) %}
    {% elif value is float %}
      {% do differences.append(accord.compare_number(column, '<>', accord.number_argument('enum', 'values', value))) %}
    {% elif value.isoformat is defined %}
      {% do texts.append(accord.text_literal(value | string)) %}
    {% else %}
      {% do texts.append(accord.text_literal(accord.text_argument('enum', 'values', value))) %}
    {% endif %}
  {% else %}
    {% do accord.refuse('enum', '`values` lists nothing but null.') %}
  {% endfor %}

  {% if others %}
    {% do differences.append(column ~ ' not in (' ~ (texts + others) | join(', ') ~ ')') %}
  {% elif texts %}
    {% do differences.append(accord.not_listed(column, texts)) %}
  {% endif %}
  {{ return('(' ~ differences | join(' and ') ~ ')') }}
{% endmacro %}
