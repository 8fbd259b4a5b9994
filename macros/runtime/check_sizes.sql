{#
  A post-hook for warehouses where dbt's model contract ignores a decimal's size and the insert rounds.
  It raises inside the model's transaction, so the rounded rows are never committed.
#}
{% macro check_sizes() %}
  {% if not execute or not config.get('contract').enforced or not accord.describe_node(model).contract %}
    {{ return('') }}
  {% endif %}

  {% set declared = {} %}
  {% for column in model.columns.values() %}
    {% set size = modules.re.fullmatch('(?:numeric|decimal)[(](\\d+)(?:,(\\d+))?[)]', (column.data_type or '') | lower | replace(' ', '')) %}
    {% if size %}
      {% do declared.update({column.name | lower: 'numeric(' ~ size.group(1) ~ ',' ~ (size.group(2) or 0) ~ ')'}) %}
    {% endif %}
  {% endfor %}

  {% set problems = [] %}
  {% for name, actual in accord.unchecked_query_types(model.compiled_code) if declared.get(name | lower, actual) != actual %}
    {% do problems.append('column ' ~ name ~ ' is ' ~ actual ~ ' in the model but ' ~ declared[name | lower] ~ ' in its contract') %}
  {% endfor %}
  {% if problems %}
    {% do exceptions.raise_compiler_error('accord: ' ~ problems | join('; ')
      ~ ". Storing it could round values. Cast it to the contract's type in the model, or change the contract.") %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
