{#
  Fails for each row whose value is not listed.

  values   the allowed values; quote text that YAML would read as something else, such as 'NO'
  private  true to keep the values out of messages
#}
{% test enum(model, column_name=none, values=none, row_filter=none, tolerance=none, monitor=false, private=false) %}
  {% set passed = accord.passed_sql(model) if execute and model['entry'] is not defined %}
  {% if passed %}{{ return(passed) }}{% endif %}
  {% do accord.refuse_unknown('enum', kwargs) if kwargs %}
  {% set unlisted = accord.unlisted(accord.column_argument('enum', column_name), values) %}
  {% set rule = accord.rule(
    model, 'enum', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    violation=unlisted['sql'], column_name=column_name, safe_on=unlisted['safe_on'],
    demand='one of ' ~ ('the listed values' if private else unlisted['text'])
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{#
  Returns {sql, text, safe_on}: SQL that is true if the column holds none of the values, the values as text for a
  message, and the `safe_on` argument of `rule`.
#}
{% macro unlisted(column, values) %}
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

  {% set safe_on = none if differences or (texts and others) else 'text' if texts
    else 'number' if accord.whole_match('(?:-?[0-9]{1,18},)+', others | join(',') ~ ',') else none %}
  {% set own = accord.dialect()['own_macros'] if execute else {} %}
  {% if others %}
    {% do differences.append(column ~ ' not in (' ~ (texts + others) | join(', ') ~ ')') %}
  {% elif texts %}
    {% do differences.append(accord[own.not_listed](column, texts) if 'not_listed' in own
      else accord.dialect_sql('not_listed', column=column, literals=texts | join(', '))) %}
  {% endif %}
  {% set shown = (texts + others if safe_on else values) | join(', ') | truncate(200) %}
  {{ return({'sql': '(' ~ differences | join(' and ') ~ ')', 'text': shown, 'safe_on': safe_on}) }}
{% endmacro %}
