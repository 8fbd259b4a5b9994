{% macro references_rule(columns, to, to_columns) %}
  {% if columns | length != to_columns | length %}
    {% do accord.refuse('references', 'the key has ' ~ columns | length ~ ' column(s) here and ' ~ to_columns | length ~ ' in `to`.') %}
  {% endif %}
  {# `not exists`, because `not in` passes every row once the parent holds a NULL. #}
  {% set violation -%}
    ({% for column in columns %}accord_rows.{{ column }} is not null and {% endfor %}not exists (
      select 1 from (select * from {{ accord.relation_argument('references', 'to', to) }}) accord_parent
      where {% for column in columns %}{{ ' and ' if not loop.first }}accord_parent.{{ to_columns[loop.index0] }} = accord_rows.{{ column }}{% endfor %}
    ))
  {%- endset %}
  {{ return({'check': 'references', 'violation': violation, 'own_query': true, 'idle_under': ['sample']}) }}
{% endmacro %}
