{#
  Fails for each row whose key is not in the parent. A key with a NULL in it passes.

  to                 the parent, as ref(...) or source(...)
  to_field           the parent's column
  fields, to_fields  the columns of a composite key, here and in the parent
  row_filter         SQL for the rows to check
  tolerance          how many may offend: a number or a percentage of the rows
  monitor            true to record the result and always pass
#}
{% test references(
  model, column_name=none, to=none, to_field=none, fields=none, to_fields=none, row_filter=none, tolerance=none,
  monitor=false
) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('references', kwargs,
      'to, to_field, fields, to_fields, row_filter, tolerance, monitor') %}
  {% endif %}
  {% set key = accord.key_argument('references', 'column_name', column_name, 'fields', fields) %}
  {% set parent_key = accord.key_argument('references', 'to_field', to_field, 'to_fields', to_fields) %}
  {% if key | length != parent_key | length %}
    {% do accord.refuse('references', 'the key has ' ~ key | length ~ ' column(s) here and ' ~ parent_key | length
      ~ ' in `to`.') %}
  {% endif %}
  {# Under --empty, a hook sees all of an incremental model's rows and none of its parent's. #}
  {% set rule = accord.rule(
    model, 'references', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
    offenders=accord.orphans_sql, parent_join=accord.parent_join, idle_under=['empty', 'sample'],
    parameters={'key': key, 'parent': accord.relation_argument('references', 'to', to), 'parent_key': parent_key}
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{# `not exists`, because `not in` passes every row once the parent holds a NULL. #}
{% macro orphans_sql(rule, scope) -%}
  select *
  from {{ scope.rows }}
  where {% for column in rule.parameters.key %}accord_rows.{{ column }} is not null and {% endfor -%}
    not exists ({{ accord.parent_rows_sql(rule) }})
{%- endmacro %}


{% macro parent_rows_sql(rule) %}
  select 1
  from {{ accord.rows_sql(rule.parameters.parent, alias='accord_parent') }}
  {%- for column, parent_column in zip(rule.parameters.key, rule.parameters.parent_key) %}
  {{ 'where' if loop.first else 'and' }} accord_parent.{{ parent_column }} = accord_rows.{{ column }}
  {%- endfor %}
{% endmacro %}


{#
  Some warehouses take that subquery only in a where clause, so quarantine joins instead. It joins the rows' own
  keys that have a parent, since several of the parent's could equal one: '1' and '01' both equal 1.
#}
{% macro parent_join(rule, relation, alias) %}
  {% set key = rule.parameters.key %}
  {% set join -%}
    left join (
      select distinct
        {%- for column in key %}
        accord_rows.{{ column }} as accord_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
      from {{ accord.rows_sql(relation) }}
      where exists ({{ accord.parent_rows_sql(rule) }})
    ) {{ alias }}
    {%- for column in key %}
      {{ 'on' if loop.first else 'and' }} {{ alias }}.accord_key_{{ loop.index }} = accord_rows.{{ column }}
    {%- endfor %}
  {%- endset %}
  {% set violation -%}
    ({% for column in key %}accord_rows.{{ column }} is not null and {% endfor %}{{ alias }}.accord_key_1 is null)
  {%- endset %}
  {{ return([join, violation]) }}
{% endmacro %}
