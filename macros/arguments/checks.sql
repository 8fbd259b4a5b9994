{# Checks of test arguments. They run while dbt parses, so a mistake stops the run before any query. #}

{% macro refuse(check, problem) %}
  {% do exceptions.raise_compiler_error('accord.' ~ check ~ ': ' ~ problem) %}
{% endmacro %}


{#
  Raises an error for an argument that a test does not take. Three are always allowed: `rows_from`, `relations` and
  `description`, which dbt passes as an argument before 1.9.
#}
{% macro refuse_unknown(check, unknown, known=none) %}
  {% for name in unknown if name not in ('description', 'rows_from', 'relations') %}
    {% set test = accord['test_' ~ check] %}
    {# Only dbt 1 shows a macro's signature. #}
    {% set signature = test.get_macro().arguments if not known and dbt_version.startswith('1.') else [] %}
    {% set names = known or signature | reject('in', ('model', 'column_name')) | join(', ')
      or 'those in its signature, in the package file macros/tests/' ~ check ~ '.sql' %}
    {% do accord.refuse(check, 'unknown argument `' ~ name ~ '`. It takes ' ~ names ~ '.') %}
  {% endfor %}
{% endmacro %}


{#
  If the pattern matches the whole text, returns [text, group 1, group 2, ...], and otherwise none. dbt v2's own
  `fullmatch` does not behave as Python's does.
#}
{% macro whole_match(pattern, text) %}
  {% set found = modules.re.match('(?:' ~ pattern ~ ')(?![\\s\\S])', text) %}
  {{ return([text] + found.groups() | list if found else none) }}
{% endmacro %}


{# The text, escaped so that a pattern matches it literally. #}
{% macro regex_for(text) %}
  {{ return(modules.re.sub('([.*+?^$|(){}\\[\\]\\\\])', '\\\\\\1', text)) }}
{% endmacro %}


{% macro list_argument(check, name, value) %}
  {% if value is none or value is string or value is mapping or value is not iterable or not value %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be a list with at least one item, got ' ~ value ~ '.') %}
  {% endif %}
  {{ return(value) }}
{% endmacro %}


{# A text argument. dbt evaluates Jinja in arguments, so `generate` may shield the text as {json: '"..."'}. #}
{% macro text_argument(check, name, value) %}
  {% set text = fromjson(value['json']) if value is mapping and 'json' in value else value %}
  {% if text is not string %}
    {% do accord.refuse(check, '`' ~ name ~ '` must be text, got ' ~ ('nothing' if value is none else value) ~ '.') %}
  {% endif %}
  {{ return(text) }}
{% endmacro %}


{#
  A user's SQL in brackets, without a final semicolon. It stands on lines of its own, so that a final comment can't
  swallow the closing bracket. Placeholders such as {ref:orders} are filled from the `relations` of `origin`.
#}
{% macro sql_argument(check, name, value, origin=none) %}
  {% set final_semicolon = ';[;\\s]*(?:--[^\\n\'"`]*(?:\\n\\s*|$))*$' %}
  {% set sql = modules.re.sub(final_semicolon, '', accord.text_argument(check, name, value)) | trim %}
  {% if not sql %}
    {% do accord.refuse(check, '`' ~ name ~ '` is empty.') %}
  {% endif %}
  {% set filled = namespace(sql=sql) %}
  {% for key, relation in (origin.relations.items() if origin is not none and origin['entry'] is defined else []) %}
    {% set parts = filled.sql.split('{' ~ key ~ '}') %}
    {% set filled.sql = parts[0] %}
    {% for rest in parts[1:] %}
      {# Without an alias of the user's, {ref:orders} gets the alias `orders`, whatever its table is called. #}
      {% set no_alias = '(?i)\\s*(?:$|[),]|(?:where|group|order|limit|having|window|qualify|union|except|intersect'
        ~ '|join|inner|left|right|full|cross|natural|on|using)\\b)' %}
      {% set name = modules.re.findall('\\w+', modules.re.sub('[.]v[0-9]+ *$', '', key))[-1] %}
      {% set rows = '(select * from ' ~ relation ~ ')' if relation is string else relation.render() %}
      {% set is_named = rows.rpartition('.')[2].strip('"`') | lower == name | lower %}
      {% set rows = rows ~ ' ' ~ name if not is_named and modules.re.match(no_alias, rest) else rows %}
      {% set filled.sql = filled.sql ~ rows ~ rest %}
    {% endfor %}
  {% endfor %}
  {{ return('(\n' ~ filled.sql ~ '\n)') }}
{% endmacro %}


{#
  An argument that names a relation. Besides ref() and source(), it may be {candidate: SQL} for rows that are given as
  SQL, as in an audit, or {source: [SOURCE, TABLE]} for a source that the test must not depend on.
#}
{% macro relation_argument(check, name, value) %}
  {% if value is mapping and value.render is not defined and 'source' in value %}
    {{ return(source(*value.source) if execute else api.Relation.create(identifier=value.source[1])) }}
  {% elif value is none or value is string or (value.render is not defined and value.candidate is not defined) %}
    {% do accord.refuse(check, '`' ~ name ~ "` must be ref('...') or source('...', '...'), got " ~ value ~ '.') %}
  {% endif %}
  {{ return(value.candidate | default(value)) }}
{% endmacro %}
