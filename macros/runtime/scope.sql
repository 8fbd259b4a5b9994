{#
  A scope: the rows that rules are checked on.

  node      the dbt resource whose promise it is, from `graph`
  relation  where its rows are: a relation, or a subquery with an alias
  filter    a rule's filter that the rows have passed already, or none
  part      SQL for the new rows, if only those are checked, or none
  rows      SQL for a from clause, which calls them `accord_rows`
#}
{% macro scope(node, relation, filter=none, part=none) %}
  {% set rows = accord.rows_sql(relation, part ~ ' and ' ~ filter if part and filter else part or filter) %}
  {{ return({'node': node, 'relation': relation, 'filter': filter, 'part': part, 'rows': rows}) }}
{% endmacro %}


{# The relation that a test of the node reads. Under --defer, that may be another target's. #}
{% macro tested_relation(node) %}
  {% if node.resource_type == 'source' %}
    {{ return(source(node.source_name, node.name)) }}
  {% elif node.get('version') is none %}
    {{ return(ref(node.package_name, node.name)) }}
  {% endif %}
  {{ return(ref(node.package_name, node.name, v=node.version)) }}
{% endmacro %}


{# The subquery also hides the alias that dbt gives a relation under --empty or a `where` config. #}
{% macro rows_sql(relation, filter=none, alias='accord_rows') -%}
  {%- set hidden = accord.dialect('pseudo_columns') if filter else none -%}
  {%- set source = relation if hidden and modules.re.search(hidden, filter) else accord.readable(relation) -%}
  (select * from {{ source }}{% if filter %} where {{ filter }}{% endif %}) {{ alias }}
{%- endmacro %}


{# dbt's own way to list columns would open a transaction, in which `block` can't drop what it has staged. #}
{% macro column_names(rows) %}
  {% set query = 'select * from ' ~ rows ~ ' where 1 = 0' %}
  {% if dbt_version.startswith('1.') %}
    {{ return(run_query(query).column_names | list) }}
  {% endif %}
  {# In a query's result, dbt v2 spreads an array or a struct over columns with other names. #}
  {% set names, is_flattened = [], accord.dialect('flattens_structs') %}
  {% for column in adapter.get_column_schema_from_query(query) %}
    {% do names.append(column.name.split('.')[0] if is_flattened else column.name) %}
  {% endfor %}
  {{ return(names | unique(case_sensitive=true) | list) }}
{% endmacro %}


{# The value in rows that the rule is about, else NULL. It lets rules with different filters share a pass. #}
{% macro if_in_scope(rule, scope, value) -%}
  {%- if rule.filter == scope.filter -%}
    {{ value }}
  {%- else -%}
    case when {{ rule.filter }} then {{ value }} end
  {%- endif -%}
{%- endmacro %}


{# What breaks a rule that counts offenders. The scope has the rule's own filter. #}
{% macro offenders_sql(rule, scope) -%}
  {%- if rule.violation is none -%}
    {{ rule.offenders(rule, scope) }}
  {%- else -%}
    select *
    from {{ scope.rows }}
    where {{ rule.violation }}
  {%- endif -%}
{%- endmacro %}
