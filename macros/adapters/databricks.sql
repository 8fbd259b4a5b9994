{% macro databricks__dialect() %}
  {{ return(dict(
    accord.spark__dialect(),
    table_options='using delta',
    staging="create table {} using delta tblproperties ('delta.columnMapping.mode' = 'name') as",
    appends_by_default=false,
    merge_operator='<=>',
    can_delete=true
  )) }}
{% endmacro %}
