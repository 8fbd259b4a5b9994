{#
  Fails for each column that is missing, has another type, or should not be there.

  columns         each column's contract type, such as {id: integer, price: 'decimal(8,2)'}
  physical_types  exact warehouse types, for the columns that need one; each may be a mapping by adapter
  closed          true to refuse columns that are not listed
  optional        the columns that may be missing
#}
{% test schema(model, columns=none, physical_types=none, closed=false, optional=none) %}
  {% do accord.refuse_unknown('schema', kwargs) if kwargs %}
  {% set physical_types = physical_types or {} %}
  {% if columns is not mapping or not columns %}
    {% do accord.refuse('schema', '`columns` must map each column to its type, such as {id: integer}.') %}
  {% elif physical_types is not mapping or physical_types | list | reject('in', columns) | list %}
    {% do accord.refuse('schema', '`physical_types` must map names from `columns` to warehouse types.') %}
  {% elif closed is not boolean %}
    {% do accord.refuse('schema', '`closed` must be true or false, got ' ~ closed ~ '.') %}
  {% endif %}

  {% set has_sizes = execute and not accord.reads_ephemeral() and not accord.dialect().has_no_sizes %}
  {% set patterns = accord.type_patterns() %}
  {% set expected, kinds = {}, [] %}
  {% for name, type in columns.items() %}
    {% set physical = physical_types.get(name) %}
    {% set kind = {
      'type': type,
      'pattern': '^' ~ accord.accepted_types(type, patterns, has_sizes) ~ '$',
      'physical': physical.get(adapter.type()) if physical is mapping else physical,
    } %}
    {% do kinds.append(kind) if kind not in kinds %}
    {% do expected.update({name: kinds.index(kind)}) %}
  {% endfor %}
  {% set rule = accord.rule(
    model, 'schema',
    offenders=accord.schema_problems_sql, names_problems=true, demand="the contract's columns and types",
    noun='difference',
    parameters={'expected': expected, 'kinds': kinds, 'closed': closed, 'optional': optional or []}
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{# The parameter `kinds` lists each distinct type once, and `expected` maps each column to its index in that list. #}
{% macro schema_problems_sql(rule, scope) -%}
  {%- set expected, kinds = rule.parameters.expected, rule.parameters.kinds -%}
  {%- set types, rows = [], [] -%}
  {%- for kind in kinds -%}
    {%- do types.append(accord.text_literal(kind.physical or kind.type)) -%}
  {%- endfor -%}
  {%- for name, place in expected.items() -%}
    {%- do rows.append([accord.text_literal(name), types[place], place]) -%}
  {%- endfor -%}
  {#- A string column may have any collation, unless the contract's physical type names a collation. -#}
  {%- set actual = 'actual.data_type' -%}
  {%- set uncollated = (accord.dialect().without_collations or '{actual}').format(actual=actual) -%}
  {%- set renamed = (scope.node.config.get('snapshot_meta_column_names') or {}).values() | select | map('lower') -%}
  {%- set added_by_dbt = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted'] -%}
  select
    coalesce(expected.column_name, actual.column_name) as column_name,
    expected.data_type as expected_type,
    actual.data_type as actual_type,
    case
      when actual.column_name is null then 'column ' || expected.column_name || ' is missing'
      when expected.column_name is null then 'column ' || actual.column_name || ' is not in the contract'
      else 'column ' || expected.column_name || ' is ' || actual.data_type || ', not ' || expected.data_type
    end as problem
  from ({{ accord.inline_rows(['column_name', 'data_type', 'place'], rows) }}) expected
  {{ 'full' if rule.parameters.closed else 'left' }} join (
    {{ accord.column_types_sql(scope.relation, expected | list) }}
  ) actual
    on lower(actual.column_name) = lower(expected.column_name)
  where (actual.column_name is null
    {%- for name in rule.parameters.optional %}
    and expected.column_name <> {{ accord.text_literal(accord.text_argument('schema', 'optional', name)) }}
    {%- endfor -%}
  ) or actual.column_name is not null and not case expected.place
    {%- for kind in kinds %}
    when {{ loop.index0 }} then
      {%- if 'collate' in (kind.physical or '') | lower %} {{ accord.is_physical_type(actual, kind.physical) }}
      {%- elif kind.physical %} {{ accord.is_physical_type(uncollated, kind.physical) }}
      {%- else %} {{ accord.matches(uncollated, kind.pattern) }}
      {%- endif %}
    {%- endfor %}
    {%- if scope.node.resource_type == 'snapshot' %}
    else lower(actual.column_name) in ('{{ (added_by_dbt + renamed | list) | join("', '") }}')
    {%- else %}
    else false
    {%- endif %}
  end
{%- endmacro %}
