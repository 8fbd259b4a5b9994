{#
  A hook for warehouses where dbt's model contract overlooks a number's size or a time's precision or zone, and the
  insert then changes values. The hook raises an error before readers can see them.

  Where dbt drops the old table first, the hook also does dbt's own comparison, while that table is still there.
#}
{% macro check_column_sizes() %}
  {% if not accord.is_checking() or not (config.get('contract') or {}).enforced %}
    {{ return('') }}
  {% elif not accord.describe_node(model).contract %}
    {{ return('') }}
  {% elif accord.dialect().drops_first and load_cached_relation(this) is not none and not is_incremental() %}
    {% do get_assert_columns_equivalent(compiled_code) %}
  {% endif %}
  {# Where a query's types are listed with their sizes, dbt compares those too. #}
  {% if accord.dialect().has_no_sizes or accord.dialect().column_types_sql %}
    {{ return('') }}
  {% endif %}

  {% set declared = {} %}
  {% for column in model.columns.values() %}
    {% do declared.update({column.name.strip('"`') | lower: (column.get('data_type') or '') | lower}) %}
  {% endfor %}

  {% set problems = [] %}
  {% for name, actual in accord.model_types() %}
    {% set stated = declared.get(name | lower, actual) %}
    {% set promised, found = accord.type_capacity(stated), accord.type_capacity(actual) %}
    {% set is_finer, is_same_kind = found.detail > promised.detail, found.kind == promised.kind %}
    {# A decimal's size must be the declared one. Other types may differ in ways that are safe, or that dbt reports. #}
    {% if modules.re.search('^(?:array ?[<(])*(?:numeric|decimal|number) *[(]', stated) %}
      {% set changes_values = found != promised %}
    {% elif promised.kind.endswith('float') %}
      {# What `float` means differs between warehouses. #}
      {% set changes_values = is_same_kind and is_finer and 'float' not in (stated, actual) %}
    {% elif 'time' in promised.kind and 'time' in found.kind %}
      {% set changes_values = is_finer or (stated.startswith('timestamp(') and not is_same_kind) %}
    {% else %}
      {% set changes_values = is_same_kind and is_finer and promised.detail == 0 %}
    {% endif %}
    {% if changes_values %}
      {% do problems.append('column ' ~ name ~ ' is ' ~ actual ~ ' in the model but ' ~ stated ~ ' in its contract') %}
    {% endif %}
  {% endfor %}
  {% if problems %}
    {% do accord.remember('stopped_builds', model.unique_id, {
      'reason': 'model-contract', 'message': "dbt's model contract stopped the build",
    }) %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ')
      ~ ". Storing it could change values. Cast it to the contract's type in the model, or change the contract.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
