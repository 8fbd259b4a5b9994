{#
  A scope: the rows that rules are checked on.

  node      the dbt resource that the rules belong to, from `graph`
  relation  where its rows are: a relation, or a subquery with an alias
  filter    a rule's filter that the rows have passed already, or none
  part      if only new rows are checked, the rule's `part`, which selects them, or none
  rows      SQL for a from clause, which calls them `accord_rows`
  key       the name under which the store caches facts about the rows. A model's table may change until `share_pass`
            runs, so earlier hooks get a different key.
#}
{% macro scope(node, relation, filter=none, part=none) %}
  {% set part = part if part and (part['condition'] or part['relation']) else none %}
  {% set condition = part and part['condition'] %}
  {% set predicate = condition ~ ' and ' ~ filter if condition and filter else condition or filter %}
  {% set rows = accord.rows_sql((part and part['relation']) or relation, predicate) %}
  {% set asker = accord.running_node() %}
  {% set is_final = asker.resource_type == 'test' or asker.unique_id in accord.store().final_tables %}
  {% set key = relation ~ ('' if is_final else ' before the end of ' ~ asker.unique_id ~ asker.get('batch')) %}
  {{ return({'node': node, 'relation': relation, 'filter': filter, 'part': part, 'rows': rows, 'key': key}) }}
{% endmacro %}


{# The relation that a test of the node reads. Under --defer, that may be another target's. #}
{% macro tested_relation(node) %}
  {% if node.resource_type == 'source' %}
    {{ return(source(node.source_name, node.name)) }}
  {% elif flags.WHICH == 'run-operation' and node.get('access') == 'private' %}
    {# dbt lets no operation ref() a private model. #}
    {{ return(api.Relation.create(database=node.get('database'), schema=node.schema, identifier=node.alias)) }}
  {% elif node.get('version') is none %}
    {{ return(ref(node.package_name, node.name)) }}
  {% endif %}
  {{ return(ref(node.package_name, node.name, v=node.version)) }}
{% endmacro %}


{#
  SQL for a from clause with a relation's rows, filtered and under an alias. The subquery also hides the alias that dbt
  gives a relation under --empty or a `where` config.
#}
{% macro rows_sql(relation, filter=none, alias='accord_rows') -%}
  {%- set dialect = accord.dialect() -%}
  {%- set names_hidden = filter and dialect.pseudo_columns and modules.re.search(dialect.pseudo_columns, filter) -%}
  {%- set needs_help = execute and 'readable' in dialect.own_macros and not names_hidden -%}
  {%- set source = accord[dialect.own_macros.readable](relation) if needs_help else relation -%}
  (select * from {{ source }}{% if filter %} where {{ filter }}{% endif %}) {{ alias }}
{%- endmacro %}


{# The column names of `rows`. dbt's own way to list columns would open a transaction, and takes no subquery. #}
{% macro column_names(rows) %}
  {% set query = 'select * from ' ~ rows ~ ' where 1 = 0' %}
  {% if dbt_version.startswith('1.') %}
    {{ return(run_query(query).column_names | list) }}
  {% endif %}
  {# In a query's result, dbt v2 spreads an array or a struct over columns with other names. #}
  {% set names, is_flattened = [], accord.dialect().flattens_structs %}
  {% for column in adapter.get_column_schema_from_query(query) %}
    {% do names.append(column.name.split('.')[0] if is_flattened else column.name) %}
  {% endfor %}
  {{ return(names | unique(case_sensitive=true) | list) }}
{% endmacro %}


{# The query for a rule's offending rows. `scope` must already have the rule's filter. #}
{% macro offenders_sql(rule, scope) -%}
  {%- if rule.violation is none and rule.offenders[0] is string -%}
    {{ rule.offenders[0] }} {{ scope.rows }} {{ rule.offenders[1] }}
  {%- elif rule.violation is none -%}
    {{ rule.offenders(rule, scope) }}
  {%- else -%}
    select *
    from {{ scope.rows }}
    where {{ rule.violation }}
  {%- endif -%}
{%- endmacro %}


{# Whether this run builds the model under dbt's model contract, so that it has just the columns of its YAML. #}
{% macro has_declared_columns(node) %}
  {% set is_built = node.unique_id == accord.running_node().unique_id
    or (flags.WHICH == 'build' and node.unique_id in selected_resources) %}
  {{ return(is_built and node.config.get('materialized') in ('table', 'view')
    and (node.config.get('contract') or {}).get('enforced')) }}
{% endmacro %}
