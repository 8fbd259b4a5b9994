{#
  A hook for warehouses where dbt's model contract overlooks a decimal's size or a timestamp's zone,
  and the insert then changes values. It raises before readers can see them.
#}
{% macro check_sizes() %}
  {% if not execute or accord.trait('has_no_sizes') or not (config.get('contract') or {}).enforced %}
    {{ return('') }}
  {% elif not accord.describe_node(model).contract %}
    {{ return('') }}
  {% endif %}

  {# A pre-hook runs before dbt has sent the model's `sql_header`, which the model's query may need. #}
  {% for hook in pre_hooks if config.get('sql_header') and accord.hook_call(hook.sql) == 'check_sizes' %}
    {% do run_query(config.get('sql_header') ~ '\nselect 1 as one') %}
  {% endfor %}
  {% set declared = {} %}
  {% for column in model.columns.values() %}
    {% do declared.update({column.name.strip('"`') | lower: (column.get('data_type') or '') | lower}) %}
  {% endfor %}

  {% set problems = [] %}
  {% for name, actual in accord.unchecked_query_types(model.compiled_code) %}
    {% set promised = declared.get(name | lower, actual) %}
    {% if accord.changes_values(actual, promised) %}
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


{% macro changes_values(actual, declared) %}
  {% set decimal = '(?:numeric|decimal|number) *[(] *([0-9]+) *(?:, *([0-9]+) *)?[)]' %}
  {% set promised, found = accord.whole_match(decimal, declared), accord.whole_match(decimal, actual) %}
  {% if promised %}
    {{ return(not found or found[1] != promised[1] or (found[2] or '0') != (promised[2] or '0')) }}
  {% elif found and accord.whole_match('(small|big)?int(eger)?', declared) %}
    {{ return((found[2] or '0') != '0') }}
  {% endif %}

  {% set time = 'time(?:stamp)?[(]([0-9]+)[)]( with time zone)?' %}
  {% set promised, found = accord.whole_match(time, declared), accord.whole_match(time, actual) %}
  {% if promised and found and found[1] | int > promised[1] | int %}
    {{ return(true) }}
  {% endif %}
  {{ return(declared.startswith('timestamp(') and ('with time zone' in declared) != ('with time zone' in actual)) }}
{% endmacro %}
