{#
  Fails for each row whose key is not in the parent. A key with a NULL in it passes.

  to                 the parent, as ref(...) or source(...)
  to_field           the parent's column
  fields, to_fields  the columns of a composite key, here and in the parent
#}
{% test references(
  model, column_name=none, to=none, to_field=none, fields=none, to_fields=none, row_filter=none, tolerance=none,
  monitor=false
) %}
  {% do accord.refuse_unknown('references', kwargs) if kwargs %}
  {% set key = accord.key_argument('references', 'column_name', column_name, 'fields', fields) %}
  {% set parent_key = accord.key_argument('references', 'to_field', to_field, 'to_fields', to_fields) %}
  {% if key | length != parent_key | length %}
    {% do accord.refuse('references', 'the key has ' ~ key | length ~ ' column(s) here and ' ~ parent_key | length
      ~ ' in `to`.') %}
  {% endif %}
  {% set parent = accord.relation_argument('references', 'to', to) %}
  {% set parent_rows -%}
    select 1
    from {{ accord.rows_sql(parent, alias='accord_parent') }}
    {%- for column, parent_column in zip(key, parent_key) %}
    {{ 'where' if loop.first else 'and' }} accord_parent.{{ parent_column }} = accord_rows.{{ column }}
    {%- endfor %}
  {%- endset %}
  {# `not exists`, because `not in` passes every row once the parent holds a NULL. #}
  {% set is_orphan -%}
    {% for column in key %}accord_rows.{{ column }} is not null and {% endfor %}not exists ({{ parent_rows }})
  {%- endset %}
  {# The rule is skipped under --empty, where a hook sees all rows of an incremental model and none of its parent. #}
  {% set rule = accord.rule(
    model, 'references', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    offenders=['select * from', 'where ' ~ is_orphan], idle_under=['empty', 'sample'],
    parameters={'key': key, 'parent_rows': parent_rows},
    demand='a match in ' ~ (parent.identifier or to['name'] or 'its own rows') ~ ' (' ~ parent_key | join(', ') ~ ')'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
