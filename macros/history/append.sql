{# Adds rows to one of Accord's tables, in one transaction where there are any, and creates the table on first use. #}
{% macro append_rows(table, columns, rows) %}
  {% set types = {
    'whole': dbt.type_bigint(), 'flag': dbt.type_boolean(), 'number': accord.double_type(),
    'moment': accord.timestamp_type(), 'text': accord.text_type(),
  } %}
  {% if not accord.relation_exists(table) %}
    {% do accord.create_table(table, columns, types) %}
  {% endif %}

  {% set batch = namespace(rows=[], size=0, longest=accord.most_characters()) %}
  {% set json_rows = accord.trait('json_rows') %}
  {% for row in (accord.json_lines(columns, rows) if json_rows else accord.literal_rows(columns, types, rows)) %}
    {% do batch.rows.append(row) %}
    {% set batch.size = batch.size + row | length %}
    {% if loop.last or batch.size > batch.longest %}
      {% call statement('accord_append', auto_begin=true) %}
        insert into {{ table }} ({{ columns | join(', ') }})
        {% if json_rows -%}
        select {% for kind in columns.values() %}cast(nullif(element_at(item, {{ loop.index }}), '') as {{ types[kind] }}){{ ', ' if not loop.last }}{% endfor %}
        from {{ json_rows.replace('{}', accord.text_literal('[' ~ batch.rows | join(',') ~ ']')) }}
        {%- else -%}
        values {{ batch.rows | join(',\n') }}
        {%- endif %}
      {% endcall %}
      {% set batch.rows = [] %}
      {% set batch.size = 0 %}
    {% endif %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}


{# All the values as one text, each ended by NUL, since a macro call for each would take seconds. #}
{% macro joined_values(columns, rows) -%}
  {% for row in rows %}{% for name in columns %}{{ row[name] if name in row and row[name] is not none }}{{ '\x00' }}{% endfor %}{% endfor %}
{%- endmacro %}


{% macro json_lines(columns, rows) %}
  {% set lines = [] %}
  {% for texts in accord.joined_values(columns, rows).split('\x00')[:-1] | batch(columns | length) %}
    {% do lines.append(tojson(texts)) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro literal_rows(columns, types, rows) %}
  {% set opening, quote, escaped = accord.text_literal(accord.joined_values(columns, rows)).partition("'") %}
  {% set kinds = columns.values() | list %}
  {% set lines = [] %}
  {% for texts in escaped.split('\x00')[:-1] | batch(kinds | length) %}
    {% set line -%}
      {%- for text, kind in zip(texts, kinds) -%}
        {%- if not text -%} null
        {%- elif kind == 'text' -%} {{ opening }}'{{ text }}'
        {%- elif kind in ('whole', 'flag') -%} {{ text | lower }}
        {%- else -%} cast('{{ text }}' as {{ types[kind] }})
        {%- endif -%}, {% endfor -%}
    {%- endset %}
    {% do lines.append('(' ~ line[:-2] ~ ')') %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro create_table(table, columns, types) %}
  {% do accord.lock_history_creation() %}
  {# Creating a schema commits, which ends the lock. #}
  {% if accord.ensure_schema(table) %}
    {% do accord.lock_history_creation() %}
  {% endif %}
  {% call statement('accord_create_table', auto_begin=true) %}
    create table if not exists {{ table }} (
      {%- for name, kind in columns.items() %}
      {{ name }} {{ types[kind] }}{{ ',' if not loop.last }}
      {%- endfor %}
    ) {{ accord.trait('table_options') or '' }}
  {% endcall %}
{% endmacro %}
