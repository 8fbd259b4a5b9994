{# Adds rows to one of Accord's tables in one transaction, and creates the table on first use. #}
{% macro append_rows(table, columns, rows) %}
  {% set types = {
    'whole': dbt.type_bigint(), 'moment': dbt.type_timestamp(), 'text': dbt.type_string(),
    'flag': dbt.type_boolean(), 'number': accord.double_type(),
  } %}
  {% if not accord.relation_exists(table) %}
    {% do accord.create_table(table, columns, types) %}
  {% endif %}

  {% for batch in rows | batch(1000) %}
    {% call statement('accord_append', auto_begin=true) %}
      insert into {{ table }} ({{ columns | join(', ') }})
      select {% for name, kind in columns.items() %}cast(nullif({{ name }}, '') as {{ types[kind] }}){{ ', ' if not loop.last }}{% endfor %}
      from (values {{ accord.text_rows(columns, batch) }}) accord_new ({{ columns | join(', ') }})
    {% endcall %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}


{# Escapes all the values as one text and then parts them, since a macro call for each would take seconds. #}
{% macro text_rows(columns, rows) %}
  {% set lines = [] %}
  {% for row in rows %}
    {% set line -%}
      {% for name in columns %}{{ '\x00,' if not loop.first }}{{ row[name] if name in row and row[name] is not none }}{% endfor %}
    {%- endset %}
    {% do lines.append(line) %}
  {% endfor %}
  {% set literal = accord.text_literal(lines | join('\x00;')) %}
  {% set opening = literal[:literal.index("'") + 1] %}
  {{ return('(' ~ literal.replace('\x00,', "', " ~ opening).replace('\x00;', "'),\n(" ~ opening) ~ ')') }}
{% endmacro %}


{% macro create_table(table, columns, types) %}
  {% do accord.lock_history_creation() %}
  {# Asked first, because "if not exists" still needs the right to create schemas. #}
  {% if not adapter.check_schema_exists(table.database, table.schema) %}
    {% call statement('accord_create_schema', auto_begin=true) %}
      create schema if not exists {{ table.without_identifier().include(database=false) }}
    {% endcall %}
  {% endif %}
  {% call statement('accord_create_table', auto_begin=true) %}
    create table if not exists {{ table }} (
      {%- for name, kind in columns.items() %}
      {{ name }} {{ types[kind] }}{{ ',' if not loop.last }}
      {%- endfor %}
    )
  {% endcall %}
{% endmacro %}
