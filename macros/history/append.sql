{# Adds all the rows to one of Accord's tables, or none. A column that the rows lack is NULL. #}
{% macro append_rows(table, rows) %}
  {% set transaction = accord.open_transaction(table.relation) %}
  {% do accord.prepare_table(table) %}
  {% set columns = accord.column_values(table, rows) %}

  {% set json_rows = accord.trait('json_rows') %}
  {% set lines = [] if json_rows else accord.literal_lines(table, columns) %}
  {% for values in (zip(*columns) if json_rows else []) %}
    {% do lines.append(tojson(values)) %}
  {% endfor %}

  {# Without a transaction only one statement is atomic, so rows that need several gather elsewhere first. #}
  {% set runs = accord.statement_runs(lines | batch(1) | list) %}
  {% set is_gathered = runs | length > 1 and not transaction %}
  {% set gathering = table.relation.incorporate(path={'identifier': 'accord_gathered_' ~ invocation_id[-12:]}) %}
  {% if is_gathered %}
    {% do accord.create_own_table(dict(table, relation=gathering)) %}
  {% endif %}
  {% set names = table.columns | join(', ') %}
  {% for start, end in runs %}
    {% set batch = lines[start:end] %}
    {% call statement('accord_append', auto_begin=true) %}
      insert into {{ gathering if is_gathered else table.relation }} ({{ names }})
      {%- if json_rows %}
      select
        {%- for kind in table.columns.values() %}
          {%- set item = accord.dialect('json_item').format(loop.index) %}
        cast(nullif({{ item }}, '') as {{ table.types[kind] }}){{ ',' if not loop.last }}
        {%- endfor %}
      from {{ json_rows.format(accord.text_literal('[' ~ batch | join(',') ~ ']')) }}
      {%- else %}
      values {{ batch | join(',\n') }}
      {%- endif %}
    {% endcall %}
  {% endfor %}
  {% if is_gathered %}
    {% do run_query('insert into ' ~ table.relation ~ ' (' ~ names ~ ') select ' ~ names ~ ' from ' ~ gathering) %}
    {% do run_query('drop table ' ~ gathering) %}
  {% endif %}
  {% if transaction and transaction.is_accords %}
    {% do run_query('commit') %}
  {% endif %}
  {% do adapter.commit() %}
{% endmacro %}


{# For each of the table's columns, its value in each row. #}
{% macro column_values(table, rows) %}
  {% set stamp = {'format_version': table['format'], 'written_at': accord.moment_text(accord.real_now())} %}
  {% set columns = [] %}
  {% for name in table.columns %}
    {% do columns.append(rows | map(attribute=name) | list if name in rows[0] else [stamp.get(name)] * rows | length) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# Creates the table on first use, and adds the columns that an earlier release did not give it. #}
{% macro prepare_table(table) %}
  {% set missing = accord.missing_columns(table) %}
  {% if missing is none or missing %}
    {% do accord.lock_history_creation() %}
  {% endif %}
  {% if missing is none %}
    {% do accord.ensure_schema(table.relation) %}
    {% do accord.create_own_table(table) %}
  {% endif %}
  {% for name in missing or [] %}
    {% call statement('accord_add_column', auto_begin=true) %}
      alter table {{ table.relation }}
      {{ accord.dialect('add_column') }} {{ name }} {{ table.types[table.columns[name]] }}
    {% endcall %}
  {% endfor %}
{% endmacro %}


{% macro create_own_table(table) %}
  {% call statement('accord_create_table', auto_begin=true) %}
    create table if not exists {{ table.relation }} (
      {%- for name, kind in table.columns.items() %}
      {{ name }} {{ table.types[kind] }}{{ ',' if not loop.last }}
      {%- endfor %}
    ) {{ accord.trait('table_options') or '' }}
  {% endcall %}
{% endmacro %}


{# Each row as SQL for `values`. A column's values mostly repeat, so each distinct one is written once. #}
{% macro literal_lines(table, columns) %}
  {% set literals = [] %}
  {% for values, kind in zip(columns, table.columns.values() | list) %}
    {% set written = {} %}
    {% for value in values | unique(case_sensitive=true) %}
      {% set text = value | string %}
      {% if value is none or not text %}
        {% set literal = 'null' %}
      {% elif kind in ('whole', 'flag') %}
        {% set literal = text | lower %}
      {% elif kind == 'text' %}
        {% set literal = accord.text_literal(text) %}
      {% else %}
        {% set literal = 'cast(' ~ accord.text_literal(text) ~ ' as ' ~ table.types[kind] ~ ')' %}
      {% endif %}
      {% do written.update({value: literal}) %}
    {% endfor %}
    {% do literals.append(written) %}
  {% endfor %}

  {% set lines = [] %}
  {% for values in zip(*columns) %}
    {% set line %}{% for value, written in zip(values, literals) %}, {{ written[value] }}{% endfor %}{% endset %}
    {% do lines.append('(' ~ line[2:] ~ ')') %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}
