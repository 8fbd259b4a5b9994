{#
  `text` would be 256 bytes, and a cast to it cuts the rest off.
  No function names a column's type. So a value counts as a real if it equals the number cast to real, and a time's type
  is read from its text: a date has ten characters, and a zoned timestamp ends in an offset.
  `matches` uses the flag `p` for PCRE, since `~` is POSIX, which can't tell the end of a line from the end of the text.
  regexp_instr finds nothing in an empty value, so a newline goes before each value.
  No build is undone: the adapter commits whenever it drops a relation, and can be set to send no transaction.
#}
{% macro redshift__dialect() %}
  {{ return({
    'text_type': 'varchar(65535)',
    'type_patterns': {'json': 'super', 'array_of': 'super', 'struct': 'super'},
    'escapes': [('\\', '\\\\'), ("'", "''")],
    'double_type': 'double precision',
    'is_real': 'cast({expression} as double precision) = cast(cast({number} as real) as double precision)',
    'is_nan': "cast({expression} as double precision) = 'NaN'",
    'remainder': "case when {text} ~ '^-?[0-9]' and abs(cast({text} as double precision)) < power(10.0, 38 - {scale})"
      ~ " then mod(cast({text} as decimal(38, {scale})), cast('{step}' as decimal(38, {scale}))) end",
    'matches': "regexp_instr(chr(10) || {expression}, {pattern}, 1, 1, 0, 'p') > 0",
    'regex_engine': 'pcre_after_newline',
    'times': {
      'is_date': 'length(cast({value} as varchar)) = 10',
      'is_zoned': "(cast({value} as varchar) like '%:%+%' or cast({value} as varchar) like '%:%-%')",
      'zoned_to_utc': "timezone('UTC', cast({value} as timestamptz))",
      'to_wall': 'cast({value} as timestamp)',
      'to_end_of_day': "{value} + interval '86399.999999 seconds'",
      'wall_to_utc': "convert_timezone({zone}, 'UTC', {value})",
    },
    'epoch_to_utc': accord.postgres__dialect()['epoch_to_utc'],
    'seconds_between': '(datediff(microsecond, {earlier}, {later}) / 1000000.0)',
    'any_item': none,
    'array_size': 'get_array_length({array})',
    'array_has_repeats': none,
    'percentile': none,
    'drop_not_null': none,
    'constraints_sql': "select column_name, 'not_null' as kind from information_schema.columns"
      ~ " where lower(table_schema) = {schema_text} and lower(table_name) = {name_text} and is_nullable = 'NO'",
    'asks_type_names': true,
    'most_columns': 1600,
    'comment_sql': "select obj_description(cast({qualified} as regclass), 'pg_class') as stored",
    'table_type_sql': 'select table_type from information_schema.tables'
      ~ ' where lower(table_schema) = lower({schema}) and lower(table_name) = lower({table})'
      ~ ' and lower(table_catalog) = lower({database})',
    'hook_after_commit': true,
    'stages_temporarily': true,
    'failed_insert': 'undone after begin',
    'transaction_id': 'select txid_current()',
    'view_sql': accord.postgres__dialect()['view_sql'],
    'top_level_only': '(?i)\\bwith\\s+recursive\\b',
    'contract_obstacles': [{'name': '`with recursive`', 'when': {'sql': '\\bwith\\s+recursive\\b'}}],
    'own_macros': {'not_listed': 'redshift_not_listed', 'query_types': 'redshift_query_types'},
  }) }}
{% endmacro %}


{# Redshift ignores trailing spaces in a comparison, so 'a ' would equal 'a'. A final dot, or `like`, sees them. #}
{% macro redshift_not_listed(column, literals) -%}
  {%- set words = [] -%}
  {#- A literal such as '2030-01-31' may be a number or a time, which must be compared in the column's own type. -#}
  {%- for literal in literals if not accord.whole_match("'[-+0-9.:/ TZ]+'", literal) -%}
    {%- do words.append(literal) -%}
  {%- endfor -%}
  {%- if words -%}
    {{ accord.as_text(column) }} || '.' not in ({% for literal in literals -%}
      {{ literal[:-1] }}.'{{ ', ' if not loop.last }}
    {%- endfor %})
  {%- else -%}
    ({{ column }} not in ({{ literals | join(', ') }}) or {{ accord.as_text(column) }} like '% ')
  {%- endif -%}
{%- endmacro %}


{# The adapter finds a temporary table by its name alone, so the name is unique to this run. #}
{% macro redshift_query_types(sql) %}
  {% set name = 'accord_types_' ~ local_md5(invocation_id ~ accord.running_node().unique_id)[:16] %}
  {% set table = api.Relation.create(identifier=name).include(database=false, schema=false) %}
  {% do run_query('create temporary table ' ~ table ~ ' as select * from (\n' ~ sql ~ '\n) accord_query limit 0') %}
  {% set types = [] %}
  {% for column in adapter.get_columns_in_relation(table) %}
    {% do types.append([column.name, column.data_type | lower]) %}
  {% endfor %}
  {% do run_query('drop table ' ~ table) %}
  {{ return(types) }}
{% endmacro %}
