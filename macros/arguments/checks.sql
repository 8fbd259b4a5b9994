{# Checks of test arguments. They run while dbt parses, so a mistake stops the run before any query. #}

{% macro refuse(check, problem) %}
  {% do exceptions.raise_compiler_error('accord.' ~ check ~ ': ' ~ problem) %}
{% endmacro %}


{% macro refuse_unknown(check, unknown, known) %}
  {% for name in unknown %}
    {% do accord.refuse(check, 'unknown argument `' ~ name ~ '`. It takes ' ~ known ~ '.') %}
  {% endfor %}
{% endmacro %}


{% macro column_argument(check, column_name) %}
  {% if column_name is not string or not column_name %}
    {% do accord.refuse(check, 'needs a column. Put the test under one, or give `column_name`.') %}
  {% endif %}
  {# Inside an array, the rule is about one item. `for_any_item` names it. #}
  {% set steps = (accord.requoted(column_name) if '"' in column_name else column_name).split('[]') %}
  {{ return('accord_item_' ~ (steps | length - 1) ~ steps[-1] if steps | length > 1 else steps[0]) }}
{% endmacro %}


{# Names stand in double quotes, so that one file serves every warehouse. Some would read those as text. #}
{% macro requoted(column) %}
  {% set is_name = modules.re.fullmatch('(?:\\w|"[^"]+"|[.]|\\[\\])+', column) %}
  {{ return(column.replace('"', '`') if is_name and adapter.quote('a') == '`a`' else column) }}
{% endmacro %}


{% macro name_argument(check, name, value) %}
  {{ return(accord.requoted(accord.text_argument(check, name, value))) }}
{% endmacro %}


{# A key is given as one column or as a list of them. #}
{% macro key_argument(check, one_name, one, list_name, several) %}
  {% if several is none and one is string and one %}
    {{ return([accord.requoted(one)]) }}
  {% elif several is none or one is not none %}
    {% do accord.refuse(check, 'give either `' ~ one_name ~ '` (one column) or `' ~ list_name ~ '` (a list).') %}
  {% endif %}
  {% set columns = [] %}
  {% for column in accord.list_argument(check, list_name, several) %}
    {% do columns.append(accord.name_argument(check, list_name, column)) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{% macro list_argument(check, name, value) %}
  {% if value is string or value is mapping or value is not iterable or not value %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a list with at least one item, got ' ~ value ~ '.') %}
  {% endif %}
  {{ return(value) }}
{% endmacro %}


{# dbt evaluates Jinja in arguments, twice under `versions`. `{json: '"..."'}` carries text past that. #}
{% macro text_argument(check, name, value) %}
  {% set text = fromjson(value['json']) if value is mapping and 'json' in value else value %}
  {% if text is not string %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be text, got ' ~ ('nothing' if value is none else value) ~ '.') %}
  {% endif %}
  {{ return(text) }}
{% endmacro %}


{# The SQL without a final semicolon, on lines of its own so that a trailing comment swallows nothing. #}
{% macro sql_argument(check, name, value) %}
  {% set sql = modules.re.sub(';[;\\s]*(--[^\\n\']*\\s*)*$', '', accord.text_argument(check, name, value)) | trim %}
  {% if not sql %}
    {% do accord.refuse(check, '`' ~ name ~ '` is empty.') %}
  {% endif %}
  {{ return('(\n' ~ sql ~ '\n)') }}
{% endmacro %}


{% macro relation_argument(check, name, value) %}
  {% if (value is none or value is string or value.render is not defined) and not accord.is_candidate(value) %}
    {% do accord.refuse(check, '`' ~ name ~ "` must be ref('...') or source('...', '...'), got " ~ value ~ '.') %}
  {% endif %}
  {{ return(value) }}
{% endmacro %}
