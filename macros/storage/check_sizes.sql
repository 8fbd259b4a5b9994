{#
  A hook for warehouses where dbt's model contract overlooks a number's size or a time's precision or zone,
  and the insert then changes values. It raises before readers can see them.

  Older YAML leaves out `every_type`, and its models need not cast an array, a real or a time without a size.
#}
{% macro check_sizes(every_type=false) %}
  {% if not accord.is_checking() or accord.trait('has_no_sizes') or not (config.get('contract') or {}).enforced %}
    {{ return('') }}
  {% elif not accord.describe_node(model).contract %}
    {{ return('') }}
  {% endif %}

  {% do accord.send_header() %}
  {% set declared = {} %}
  {% for column in model.columns.values() %}
    {% do declared.update({column.name.strip('"`') | lower: (column.get('data_type') or '') | lower}) %}
  {% endfor %}

  {% set problems = [] %}
  {% for name, actual in accord.unchecked_query_types(model.compiled_code) %}
    {% set promised = declared.get(name | lower, actual) %}
    {% set was_unchecked = accord.type_capacity(promised).kind.startswith(('array', 'float'))
      or (promised.startswith('time') and '(' not in actual) %}
    {% if (every_type or not was_unchecked) and accord.changes_values(actual, promised) %}
      {% do problems.append('column ' ~ name ~ ' is ' ~ actual ~ ' in the model but ' ~ promised
        ~ ' in its contract') %}
    {% endif %}
  {% endfor %}
  {% if problems %}
    {% do accord.remember('stopped_builds', model.unique_id, "dbt's model contract stopped the build") %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ')
      ~ ". Storing it could change values. Cast it to the contract's type in the model, or change the contract.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# A decimal's size must be the declared one. Other types may differ in ways that are safe, or that dbt reports. #}
{% macro changes_values(actual, declared) %}
  {% set promised, found = accord.type_capacity(declared), accord.type_capacity(actual) %}
  {% if modules.re.search('^(?:array ?[<(])*(?:numeric|decimal|number) *[(]', declared) %}
    {{ return(found != promised) }}
  {% elif promised.kind.endswith('float') %}
    {# What `float` means differs between warehouses. #}
    {{ return(found.kind == promised.kind and found.detail > promised.detail and 'float' not in (declared, actual)) }}
  {% elif 'time' in promised.kind and 'time' in found.kind %}
    {{ return(found.detail > promised.detail or (declared.startswith('timestamp(') and found.kind != promised.kind)) }}
  {% endif %}
  {{ return(found.kind == promised.kind and found.detail > promised.detail and promised.detail == 0) }}
{% endmacro %}
