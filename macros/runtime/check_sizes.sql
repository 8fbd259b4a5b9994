{#
  A hook for warehouses where dbt's model contract overlooks a decimal's size or a timestamp's zone,
  and the insert then changes values. It raises before readers can see them.
#}
{% macro check_sizes() %}
  {% if not execute or accord.trait('has_no_sizes') or not config.get('contract').enforced or not accord.describe_node(model).contract %}
    {{ return('') }}
  {% endif %}

  {% if 'accord.check_sizes(' in pre_hooks | map(attribute='sql') | join %}
    {% do accord.send_sql_header() %}
  {% endif %}
  {% set declared = {} %}
  {% for column in model.columns.values() %}
    {% do declared.update({column.name.strip('"`') | lower: (column.data_type or '') | lower}) %}
  {% endfor %}

  {% set problems = [] %}
  {% for name, actual in accord.unchecked_query_types(model.compiled_code) if accord.changes_values(actual, declared.get(name | lower, actual)) %}
    {% do problems.append('column ' ~ name ~ ' is ' ~ actual ~ ' in the model but ' ~ declared[name | lower] ~ ' in its contract') %}
  {% endfor %}
  {% if problems %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ')
      ~ ". Storing it could change values. Cast it to the contract's type in the model, or change the contract.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{% macro changes_values(actual, declared) %}
  {% set decimal = '(?:numeric|decimal|number)[(](\\d+)(?:,(\\d+))?[)]' %}
  {% set promised, found = modules.re.fullmatch(decimal, declared.replace(' ', '')), modules.re.fullmatch(decimal, actual) %}
  {% if promised %}
    {{ return(not found or found.groups('0') != promised.groups('0')) }}
  {% elif found and modules.re.fullmatch('(small|big)?int(eger)?', declared) %}
    {{ return(found.groups('0')[1] != '0') }}
  {% endif %}
  {% set time = 'time(?:stamp)?[(](\\d+)[)]( with time zone)?' %}
  {% set promised, found = modules.re.fullmatch(time, declared), modules.re.fullmatch(time, actual) %}
  {% if promised and found and found.group(1) | int > promised.group(1) | int %}
    {{ return(true) }}
  {% endif %}
  {{ return(declared.startswith('timestamp(') and ('with time zone' in declared) != ('with time zone' in actual)) }}
{% endmacro %}
