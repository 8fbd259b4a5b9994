{# Columns in test arguments: a name, maybe in double quotes, or a path into structs and arrays such as lines[].sku. #}

{# SQL for the test's column. Inside an array it is one item, by the name that `rule` gives it. #}
{% macro column_argument(check, column_name) %}
  {% if column_name is not string or not column_name %}
    {% do accord.refuse(check, 'needs a column. Put the test under one, or give `column_name`.') %}
  {% elif '"' not in column_name and '[]' not in column_name %}
    {{ return(column_name) }}
  {% endif %}
  {% set steps = accord.array_steps(column_name) %}
  {{ return('accord_item_' ~ (steps | length - 1) ~ steps[-1] if steps | length > 1 else steps[0]) }}
{% endmacro %}


{# A column's path, split at each array: lines[].sku gives ['lines', '.sku']. Brackets in quotes are part of a name. #}
{% macro array_steps(column_name) %}
  {% set path, steps = accord.name_argument('column', 'column_name', column_name), [[]] %}
  {% for token in modules.re.findall('(?s)"[^"]*"|`[^`]*`|\\[\\]|.', path) %}
    {% if token == '[]' %}
      {% do steps.append([]) %}
    {% else %}
      {% do steps[-1].append(token) %}
    {% endif %}
  {% endfor %}
  {{ return(steps | map('join') | list) }}
{% endmacro %}


{#
  A column's name. The YAML uses double quotes, so that one file serves every warehouse. They become backticks on a
  warehouse that reads double quotes as a string.
#}
{% macro name_argument(check, name, value) %}
  {% set column = accord.text_argument(check, name, value) %}
  {% if '"' in column and adapter.quote('a') == '`a`' and accord.whole_match('(?:\\w|"[^"]+"|[.]|\\[\\])+', column) %}
    {{ return(column.split('"') | join('`')) }}
  {% endif %}
  {{ return(column) }}
{% endmacro %}


{# A key is given as one column or as a list of them. #}
{% macro key_argument(check, one_name, one, list_name, several) %}
  {% if several is none and one %}
    {{ return([accord.name_argument(check, one_name, one)]) }}
  {% elif several is none or one is not none %}
    {% do accord.refuse(check, 'give either `' ~ one_name ~ '` (one column) or `' ~ list_name ~ '` (a list).') %}
  {% endif %}
  {% set columns = [] %}
  {% for column in accord.list_argument(check, list_name, several) %}
    {% do columns.append(accord.name_argument(check, list_name, column)) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
