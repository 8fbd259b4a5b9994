{#
  Appends rows to one of Accord's tables, all or nothing. A column that the rows lack is NULL. `table` is from
  `own_table`, or its name. With `commits=false`, the rows are committed or undone with the running model's transaction.
#}
{% macro append_rows(table, rows, commits=true) %}
  {% set table = accord.own_table(table) if table is string else table %}
  {% set stamp = {'format_version': table['format'], 'written_at': accord.moment_text(accord.utc_now(is_real=true))} %}
  {% set columns, kinds = [], {} %}
  {% for name, kind in table.columns.items() if name in rows[0] or name in stamp %}
    {% do columns.append(rows | map(attribute=name) | list if name in rows[0] else [stamp[name]] * rows | length) %}
    {% do kinds.update({name: kind}) %}
  {% endfor %}

  {% set json_rows = accord.dialect().json_rows %}
  {% set lines = [] if json_rows else accord.literal_lines(dict(table, columns=kinds), columns) %}
  {% for values in (zip(*columns) if json_rows else []) %}
    {% do lines.append(tojson(values)) %}
  {% endfor %}

  {#
    One statement is atomic. If the rows need several and there is no transaction, they are gathered in another table
    first.
  #}
  {% set runs, missing = accord.statement_runs(lines | batch(1) | list), accord.missing_columns(table) %}
  {% set is_one_statement = runs | length == 1 and missing == [] %}
  {% set transaction = accord.open_transaction(table.relation) if commits and not is_one_statement else none %}
  {% do accord.prepare_table(table, missing) if missing != [] %}
  {% set is_gathered = runs | length > 1 and not transaction %}
  {% set gathering = table.relation.incorporate(path={'identifier': 'accord_gathered_' ~ invocation_id[-12:]}) %}
  {% if is_gathered %}
    {% do accord.prepare_table(dict(table, relation=gathering), none) %}
  {% endif %}
  {# Iceberg on Spark refuses an insert that leaves a column out. #}
  {% set unstated = table.columns | list | reject('in', kinds) | list if json_rows else [] %}
  {% set names = (kinds | list + unstated) | join(', ') %}
  {% for start, end in runs %}
    {% set batch = lines[start:end] %}
    {% call statement('accord_append', auto_begin=true) %}
      insert into {{ gathering if is_gathered else table.relation }} ({{ names }})
      {%- if json_rows %}
      select
        {%- for kind in kinds.values() %}
          {%- set item = accord.dialect().json_item.format(loop.index) %}
        cast(nullif({{ item }}, '') as {{ table.types[kind] }}){{ ',' if not loop.last }}
        {%- endfor %}
        {%- for name in unstated %}
        , cast(null as {{ table.types[table.columns[name]] }})
        {%- endfor %}
      from {{ json_rows.format(accord.text_literal('[' ~ batch | join(',') ~ ']')) }}
      {%- else %}
      values {{ batch | join(',\n') }}
      {%- endif %}
    {% endcall %}
  {% endfor %}
  {% if is_gathered %}
    {% do accord.send('insert into ' ~ table.relation ~ ' (' ~ names ~ ') select ' ~ names ~ ' from ' ~ gathering) %}
    {% do accord.send('drop table ' ~ gathering) %}
  {% endif %}
  {% if transaction and transaction.is_accords %}
    {% do run_query('commit') %}
  {% endif %}
  {% if commits %}
    {% do adapter.commit() %}
    {% do accord.remember('own_tables', table.relation | string, {'missing': []}) %}
  {% endif %}
{% endmacro %}


{# Creates the table if `missing` is none, or adds those columns, which an earlier release did not give it. #}
{% macro prepare_table(table, missing) %}
  {% set lock = accord.dialect().lock_history_creation %}
  {% if lock %}
    {% call statement('accord_lock_history', auto_begin=true) %}{{ lock }}{% endcall %}
  {% endif %}
  {# Trino's Hive connector takes only the precision that it is set to. An insert rounds to that. #}
  {% set types = dict(table.types) %}
  {% if accord.dialect().time_unit_sql and missing != [] %}
    {% for row in run_query(accord.dialect_sql('time_unit_sql', catalog=table.relation.database | lower)).rows %}
      {% set digits = {'milliseconds': 3, 'microseconds': 6, 'nanoseconds': 9}[row[1] | lower] %}
      {% do types.update(moment='timestamp(' ~ digits ~ ')') %}
    {% endfor %}
  {% endif %}
  {% if missing is none %}
    {% do accord.ensure_schema(table.relation) %}
    {% call statement('accord_create_table', auto_begin=true) %}
      create table if not exists {{ table.relation }} (
        {%- for name, kind in table.columns.items() %}
        {{ name }} {{ types[kind] }}{{ ',' if not loop.last }}
        {%- endfor %}
      ) {{ accord.dialect().table_options }}
    {% endcall %}
  {% endif %}
  {% for name in missing or [] %}
    {% call statement('accord_add_column', auto_begin=true) %}
      alter table {{ table.relation }}
      {{ accord.dialect().add_column }} {{ name }} {{ types[table.columns[name]] }}
    {% endcall %}
  {% endfor %}
  {% if accord.dialect().allow_writers and not accord.can_delete_from(table.relation) %}
    {% do accord.send(accord.dialect_sql('allow_writers', relation=table.relation)) %}
  {% endif %}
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
