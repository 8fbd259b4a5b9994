{#
  dbt can believe that a transaction is open when none is: on PostgreSQL, it sends no `begin` after its first
  `commit` on a connection. So Accord asks the warehouse.
#}


{#
  It stays the same only within one transaction. None if the relation's database takes no part in one and, unless
  `always` is true, where a build can't be undone.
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


{# The open transaction's `id`, or none if there can't be one. If `is_accords`, it began here and needs a `commit`. #}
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
