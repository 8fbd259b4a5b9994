{#
  dbt can believe that a transaction is open when none is: on PostgreSQL, it sends no `begin` after its first
  `commit` on a connection. So Accord asks the warehouse.
#}


{#
  The id of the current transaction. None if the relation's database takes no part in transactions. Unless `always` is
  true, it is also none on a warehouse that can't undo a build.
#}
{% macro transaction_id(relation, always=false) %}
  {% if not (always or accord.dialect().undoes_builds) %}
    {{ return(none) }}
  {% endif %}
  {% call statement('accord_transaction', fetch_result=true, auto_begin=true) %}
    {{ accord.dialect_sql('transaction_id', database=accord.text_literal(relation.database | lower)) }}
  {% endcall %}
  {{ return(load_result('accord_transaction').table.rows | map('first') | map('string') | first | default(none)) }}
{% endmacro %}


{#
  Makes sure that a transaction is open, and returns {id, is_accords}, or none if the warehouse can't have one.
  `is_accords` means that this macro began the transaction, and the caller must commit it.
#}
{% macro open_transaction(relation) %}
  {% set id = accord.transaction_id(relation) %}
  {% if id is none %}
    {{ return(none) }}
  {% elif id == accord.transaction_id(relation) %}
    {{ return({'id': id, 'is_accords': false}) }}
  {% endif %}
  {% do run_query('begin') %}
  {{ return({'id': accord.transaction_id(relation), 'is_accords': true}) }}
{% endmacro %}
