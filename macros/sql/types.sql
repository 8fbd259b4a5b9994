{# By contract type, a pattern for the warehouse types that keep its promise. In `array_of`, {} stands for the items. #}
{% macro type_patterns() %}
  {% set decimal = '(decimal|numeric|number|bignumeric)' %}
  {% set whole = '(u?(tiny|small|big|huge)int|u?integer|int|int64|' ~ decimal ~ '[(][0-9]+,0[)])' %}
  {% set fractional = '(real|float|float64|double|double precision|' ~ decimal ~ '([(][0-9,]+[)])?)' %}
  {% set text = '(text|string|citext|name|uuid|enum.*|(varchar|char|character|character varying)([(][0-9]+[)])?)' %}
  {% set patterns = dict({
    'any': '.*', 'string': text, 'varchar': text, 'uuid': text,
    'smallint': whole, 'integer': whole, 'bigint': whole,
    'float': fractional, 'real': fractional, 'double': fractional, 'decimal': fractional,
    'number': '(' ~ whole ~ '|' ~ fractional ~ ')',
    'boolean': 'bool(ean)?', 'date': 'date', 'time': 'time([( ][a-z0-9() ]*)?', 'interval': 'interval.*',
    'timestamp': '(timestamp[a-z0-9_() ]*|datetime)', 'timestamptz': 'timestamp[0-9()]* with time zone',
    'binary': '(blob|bytea|bytes|varbyte.*|(var)?binary.*)',
    'json': 'jsonb?', 'struct': '(struct.*[^\\]]|map[(<].*[)>]|jsonb?)',
    'array_of': '{}\\[[0-9]*\\]',
  }, **accord.dialect().type_patterns) %}
  {{ return(dict(patterns, array=patterns.array_of.replace('{}', '.*'), decimal_name=decimal)) }}
{% endmacro %}


{% macro accepted_types(type, patterns, has_sizes) %}
  {% set name = type | string | lower | replace(' ', '') %}
  {% set sized = accord.whole_match('(decimal|varchar)[(]([0-9]+)(,[0-9]+)?[)]', name) if '(' in name else none %}
  {% if name.startswith('array<') and name.endswith('>') %}
    {{ return(patterns.array_of.replace('{}', accord.accepted_types(name[6:-1], patterns, has_sizes))) }}
  {% elif sized and sized[1] == 'decimal' %}
    {{ return(patterns.decimal_name ~ '([(]' ~ sized[2] ~ (sized[3] or ',0') ~ '[)])' ~ ('' if has_sizes else '?')) }}
  {% elif sized or (name in patterns and '_' not in name) %}
    {{ return(patterns[sized[1] if sized else name]) }}
  {% endif %}
  {% do accord.refuse('schema', 'unknown type ' ~ type ~ '. Use decimal(p,s), varchar(n), array<TYPE> or one of '
    ~ patterns | list | reject('in', ('array_of', 'decimal_name')) | join(', ') ~ '.') %}
{% endmacro %}


{# A query for `column_name` and `data_type` (in lower case). `names` are the columns that are expected. #}
{% macro column_types_sql(relation, names=()) %}
  {% set dialect = accord.dialect() %}
  {# If `relation` is text, it is a subquery: dbt's `where` config in a test, or the unpublished rows in a hook. #}
  {% set is_query = relation is string and accord.running_node().resource_type != 'test' %}
  {% if dialect.column_types_sql %}
    {{ return(accord.dialect_sql('column_types_sql', relation=relation | string)) }}
  {% elif 'column_types_sql' in dialect.own_macros and not is_query %}
    {{ return(accord[dialect.own_macros.column_types_sql](relation, names)) }}
  {% elif accord.reads_ephemeral() %}
    {% do accord.refuse('schema', adapter.type() ~ " can't tell an ephemeral model's types. Make it a view.") %}
  {% endif %}
  {% set types = accord.query_types('select * from ' ~ accord.rows_sql(relation)) if accord.can_query_ahead() else [] %}
  {% set rows = [[0, "''", "''"]] %}
  {% for name, type in (accord.dialect_sql('column_types_sql') if types is none else types) %}
    {% do rows.append([loop.index, accord.text_literal(name), accord.text_literal(type)]) %}
  {% endfor %}
  select column_name, data_type
  from ({{ accord.inline_rows(['place', 'column_name', 'data_type'], rows) }}) accord_types
  where place > 0
  order by place
{% endmacro %}


{# Each column's `name` and `type`, by its name in lower case. With a scope's `key`, the warehouse is asked once. #}
{% macro stored_types(relation, key=none) %}
  {% set known = accord.store().warehouse_answers.get('the types in ' ~ key) if key else none %}
  {% if known %}
    {{ return(known) }}
  {% endif %}
  {% set types = {} %}
  {% for row in run_query(accord.column_types_sql(relation)).rows %}
    {% do types.update({row[0] | string | lower: {'name': row[0] | string, 'type': row[1]}}) %}
  {% endfor %}
  {{ return(accord.remember('warehouse_answers', 'the types in ' ~ key, types) if key else types) }}
{% endmacro %}


{#
  (name, type in lower case) of a query's columns, with their sizes. None where `column_types_sql` needs no help.
  Drivers drop sizes, and `describe` cuts a wide struct short, so a query of no rows is asked.
#}
{% macro query_types(sql) %}
  {% set dialect = accord.dialect() %}
  {% set types = accord[dialect.own_macros.query_types](sql) if 'query_types' in dialect.own_macros else none %}
  {% if types is not none or not dialect.type_of %}
    {{ return(types) }}
  {% endif %}
  {% set no_rows = '(select * from (\n' ~ sql ~ '\n) accord_query limit 0) accord_rows' %}
  {% set names, quote = accord.column_names(no_rows), adapter.quote('a')[0] %}
  {% set query %}
    select
      {%- for name in names %}
        {%- set column = 'accord_rows.' ~ adapter.quote(name.replace(quote, quote ~ quote)) %}
      {{ ', ' if not loop.first }}{{ dialect.type_of.format(column) }} as type_{{ loop.index }}
      {%- endfor %}
    from {{ no_rows }}
  {% endset %}
  {{ return(zip(names, run_query(query).rows[0] | map('lower') | list) | list) }}
{% endmacro %}


{# True if `actual`, a `data_type` from `column_types_sql`, is `physical_type` under any of its names. #}
{% macro is_physical_type(actual, physical_type) -%}
  {%- set dialect = accord.dialect() -%}
  {%- if dialect.is_physical_type -%}
    {%- set any_length = dialect.without_lengths and modules.re.search('(?i)\\bvarchar\\b(?! *[(])', physical_type) -%}
    {%- set actual = accord.dialect_sql('without_lengths', actual=actual) if any_length else actual -%}
    {{ accord.dialect_sql('is_physical_type', actual=actual, physical_type=physical_type) }}
  {%- elif 'is_physical_type' in dialect.own_macros -%}
    {{ accord[dialect.own_macros.is_physical_type](actual, physical_type) }}
  {%- elif not dialect.asks_type_names or not accord.can_query_ahead() -%}
    replace({{ actual }}, ' ', '') = {{ accord.text_literal(physical_type | lower | replace(' ', '')) }}
  {%- else -%}
    {%- set type = modules.re.sub('[(][0-9, ]+[)]', '', physical_type) if dialect.has_no_sizes else physical_type -%}
    {%- set question = 'the name of ' ~ type -%}
    {%- set name = accord.store().warehouse_answers.get(question) or accord.remember(
      'warehouse_answers', question, accord.query_types('select cast(null as ' ~ type ~ ') as accord_value')[0][1]
    ) -%}
    {#- Text without a size allows any length. -#}
    {%- if '(' not in type and 'char' in name -%}
      {{ actual }} like {{ accord.text_literal(name.partition('(')[0] ~ '%') }}
    {%- else -%}
      {{ actual }} = {{ accord.text_literal(name) }}
    {%- endif -%}
  {%- endif -%}
{%- endmacro %}
