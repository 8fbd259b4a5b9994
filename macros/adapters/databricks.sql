{# The rest comes from spark.sql, as dbt dispatches to an adapter's parent. #}

{% macro databricks__traits() %}
  {{ return(dict(
    accord.spark__traits(),
    table_options='using delta',
    staging="create table {} using delta tblproperties ('delta.columnMapping.mode' = 'name') as",
    appends_by_default=false,
    merge_operator='<=>',
  )) }}
{% endmacro %}

{% macro databricks__can_delete(relation) %}
  {{ return(true) }}
{% endmacro %}
