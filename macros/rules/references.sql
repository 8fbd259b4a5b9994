{% macro references_rule(columns, to, to_columns) %}
  {% if columns | length != to_columns | length %}
    {% do accord.refuse('references', 'the key has ' ~ columns | length ~ ' column(s) here and ' ~ to_columns | length ~ ' in `to`.') %}
  {% endif %}
  {% set parent = accord.readable(accord.relation_argument('references', 'to', to)) %}
  {% set whole_key %}{% for column in columns %}accord_rows.{{ column }} is not null and {% endfor %}{% endset %}
  {# `not exists`, because `not in` passes every row once the parent holds a NULL. #}
  {% set violation -%}
    ({{ whole_key }}not exists (
      select 1 from (select * from {{ parent }}) accord_parent
      where {% for column in columns %}{{ ' and ' if not loop.first }}accord_parent.{{ to_columns[loop.index0] }} = accord_rows.{{ column }}{% endfor %}
    ))
  {%- endset %}
  {# Some warehouses take that subquery only in a where clause, so quarantine joins instead. #}
  {% set join -%}
    left join (
      select distinct {% for column in to_columns %}{{ column }} as accord_key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
      from (select * from {{ parent }}) accord_keys
    ) accord_joined on {% for column in columns %}{{ ' and ' if not loop.first }}accord_joined.accord_key_{{ loop.index }} = accord_rows.{{ column }}{% endfor %}
  {%- endset %}
  {{ return({
    'check': 'references', 'violation': violation, 'own_query': true, 'idle_under': ['sample'],
    'join': join, 'joined_violation': '(' ~ whole_key ~ 'accord_joined.accord_key_1 is null)',
  }) }}
{% endmacro %}
