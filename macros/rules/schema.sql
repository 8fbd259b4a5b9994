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
    'binary': '(blob|bytea|bytes|varbyte.*|(var)?binary.*)', 'json': 'jsonb?', 'struct': '(struct.*[^\\]]|map[(<].*[)>]|jsonb?)',
    'array_of': '{}\\[[0-9]*\\]',
  }, **(accord.trait('type_patterns') or {})) %}
  {{ return(dict(patterns, array=patterns.array_of.replace('{}', '.*'), decimal_name=decimal)) }}
{% endmacro %}


{% macro accepted_types(type, patterns, sized) %}
  {% set name = type | string | lower | replace(' ', '') %}
  {% set items = modules.re.fullmatch('array<(.+)>', name) %}
  {% set size = modules.re.fullmatch('(decimal|varchar)[(]([0-9]+)(,[0-9]+)?[)]', name) %}
  {% if items %}
    {{ return(patterns.array_of.replace('{}', accord.accepted_types(items.group(1), patterns, sized))) }}
  {% elif size and size.group(1) == 'decimal' %}
    {{ return(patterns.decimal_name ~ '([(]' ~ size.group(2) ~ (size.group(3) or ',0') ~ '[)])' ~ ('' if sized else '?')) }}
  {% elif size or (name in patterns and '_' not in name) %}
    {{ return(patterns[size.group(1) if size else name]) }}
  {% endif %}
  {% do accord.refuse('schema', 'unknown type ' ~ type ~ '. Use decimal(p,s), varchar(n), array<TYPE> or one of '
    ~ patterns | reject('in', ('array_of', 'decimal_name')) | join(', ') ~ '.') %}
{% endmacro %}


{% macro schema_rule(relation, columns, physical_types, closed) %}
  {% if columns is not mapping or not columns %}
    {% do accord.refuse('schema', '`columns` must map each column to its type, such as {id: integer}.') %}
  {% elif physical_types is not mapping or physical_types | reject('in', columns) | list %}
    {% do accord.refuse('schema', '`physical_types` must map names from `columns` to warehouse types.') %}
  {% elif closed is not boolean %}
    {% do accord.refuse('schema', '`closed` must be true or false, got ' ~ closed ~ '.') %}
  {% endif %}
  {% set sized = execute and not accord.reads_ephemeral() and not accord.trait('has_no_sizes') %}
  {% set known = accord.type_patterns() %}
  {% set patterns = {} %}
  {% for name, type in columns.items() %}
    {% do patterns.update({name: '^' ~ accord.accepted_types(type, known, sized) ~ '$'}) %}
  {% endfor %}
  {% if not execute %}
    {{ return({'check': 'schema', 'offenders': ''}) }}
  {% endif %}

  {% set physical = {} %}
  {% set expected = [] %}
  {% for name, type in columns.items() %}
    {% set stated = physical_types.get(name) %}
    {% do physical.update({name: stated.get(adapter.type()) if stated is mapping else stated}) %}
    {% do expected.append([accord.text_literal(name), accord.text_literal(physical[name] or type)]) %}
  {% endfor %}
  {% set node = accord.tested_node() %}
  {% set added_by_dbt = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted']
    + (node.config.get('snapshot_meta_column_names') or {}).values() | select | map('lower') | list %}
  {% set offenders -%}
select
  coalesce(expected.column_name, actual.column_name) as column_name,
  expected.data_type as expected_type,
  actual.data_type as actual_type,
  case
    when actual.column_name is null then 'column ' || expected.column_name || ' is missing'
    when expected.column_name is null then 'column ' || actual.column_name || ' is not in the contract'
    else 'column ' || expected.column_name || ' is ' || actual.data_type || ', not ' || expected.data_type
  end as problem
from ({{ accord.inline_rows(['column_name', 'data_type'], expected) }}) expected
{{ 'full' if closed else 'left' }} join ({{ accord.column_types_sql(relation, columns | list) }}) actual
  on lower(actual.column_name) = lower(expected.column_name)
where actual.column_name is null or not case expected.column_name
  {%- for name in columns %}
  when {{ accord.text_literal(name) }} then {{ accord.is_physical_type('actual.data_type', physical[name]) | trim
    if physical[name] else accord.matches('actual.data_type', patterns[name]) }}
  {%- endfor %}
  else {{ "lower(actual.column_name) in ('" ~ added_by_dbt | join("', '") ~ "')" if node.resource_type == 'snapshot' else 'false' }}
end
  {%- endset %}
  {{ return({'check': 'schema', 'offenders': offenders}) }}
{% endmacro %}
