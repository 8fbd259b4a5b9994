{# Adds rows to one of Accord's tables, in one transaction where there are any. A column that the rows lack is NULL. #}
{% macro append_rows(table, rows) %}
  {% do accord.prepare_table(table) %}
  {% set stamp = {'format_version': table['format'], 'written_at': accord.moment_text(accord.real_now())} %}
  {% set columns = [] %}
  {% for name in table.columns %}
    {% do columns.append(rows | map(attribute=name) | list if name in rows[0] else [stamp.get(name)] * rows | length) %}
  {% endfor %}

  {% set json_rows = accord.trait('json_rows') %}
  {% set lines = [] if json_rows else accord.literal_lines(table, columns) %}
  {% for values in (zip(*columns) if json_rows else []) %}
    {% do lines.append(tojson(values)) %}
  {% endfor %}

  {% for start, end in accord.statement_runs(lines | batch(1) | list) %}
    {% set batch = lines[start:end] %}
    {% call statement('accord_append', auto_begin=true) %}
      insert into {{ table.relation }} ({{ table.columns | join(', ') }})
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
  {% do adapter.commit() %}
{% endmacro %}


{# Creates the table on first use, and adds the columns that an earlier release did not give it. #}
{% macro prepare_table(table) %}
  {% set missing = accord.missing_columns(table) %}
  {% if missing is none or missing %}
    {% do accord.lock_history_creation() %}
  {% endif %}
  {% if missing is none %}
    {# Creating a schema commits, which ends the lock. #}
    {% if accord.ensure_schema(table.relation) %}
      {% do accord.lock_history_creation() %}
    {% endif %}
    {% call statement('accord_create_table', auto_begin=true) %}
      create table if not exists {{ table.relation }} (
        {%- for name, kind in table.columns.items() %}
        {{ name }} {{ table.types[kind] }}{{ ',' if not loop.last }}
        {%- endfor %}
      ) {{ accord.trait('table_options') or '' }}
    {% endcall %}
  {% endif %}
  {% for name in missing or [] %}
    {% call statement('accord_add_column', auto_begin=true) %}
      alter table {{ table.relation }}
      {{ accord.dialect('add_column') }} {{ name }} {{ table.types[table.columns[name]] }}
    {% endcall %}
  {% endfor %}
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
