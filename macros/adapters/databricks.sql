{# The rest comes from spark.sql, as dbt dispatches to an adapter's parent. #}
{% macro databricks__dialect() %}
  {% set spark = accord.spark__dialect() %}
  {{ return(dict(spark, traits=dict(
    spark.traits,
    table_options='using delta',
    staging="create table {} using delta tblproperties ('delta.columnMapping.mode' = 'name') as",
    appends_by_default=false,
    merge_operator='<=>'
  ))) }}
{% endmacro %}
