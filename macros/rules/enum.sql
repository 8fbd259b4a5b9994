{% macro enum_rule(column, values) %}
  {% set literals = [] %}
  {% set differences = [] %}
  {# A NULL in the list would make `not in` pass every row. #}
  {% for value in accord.list_argument('enum', 'values', values) if value is not none %}
    {% if value is boolean or value is integer %}
      {% do literals.append(value | lower) %}
    {% elif value is float %}
      {% do differences.append(accord.compare_number(column, '<>', accord.number_argument('enum', 'values', value))) %}
    {% elif value is string %}
      {% do literals.append("'" ~ value ~ "'" if value.isascii() and value.isidentifier() else accord.text_literal(value)) %}
    {% else %}
      {% set is_date = value.isoformat is defined %}
      {% do literals.append(accord.text_literal(value | string if is_date else accord.text_argument('enum', 'values', value))) %}
    {% endif %}
  {% else %}
    {% do accord.refuse('enum', '`values` lists nothing but null.') %}
  {% endfor %}

  {% if literals %}
    {% set all_text = literals | map('last') | unique | list == ["'"] %}
    {% do differences.append(accord.not_listed(column, literals) if all_text else column ~ ' not in (' ~ literals | join(', ') ~ ')') %}
  {% endif %}
  {{ return({'check': 'enum', 'violation': '(' ~ differences | join(' and ') ~ ')'}) }}
{% endmacro %}
