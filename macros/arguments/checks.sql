{# Checks of test arguments. They run while dbt parses, so a mistake stops the run before any query. #}

{% macro refuse(check, problem) %}
  {% do exceptions.raise_compiler_error('accord.' ~ check ~ ': ' ~ problem) %}
{% endmacro %}


{# Before 1.9, dbt hands a test's description over as an argument. Any test takes `rows_from` and `relations`. #}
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


{# If the pattern matches all of the text: the text, and then each group. dbt v2's `fullmatch` is not Python's. #}
{% macro whole_match(pattern, text) %}
  {% set found = modules.re.match('(?:' ~ pattern ~ ')(?![\\s\\S])', text) %}
  {{ return([text] + found.groups() | list if found else none) }}
{% endmacro %}


{# A pattern that matches just the text. #}
{% macro regex_for(text) %}
  {{ return(modules.re.sub('([.*+?^$|(){}\\[\\]\\\\])', '\\\\\\1', text)) }}
{% endmacro %}


{% macro list_argument(check, name, value) %}
  {% if value is none or value is string or value is mapping or value is not iterable or not value %}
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


{#
  A user's SQL, less a final semicolon. It gets lines of its own, so that a final comment swallows nothing. The
  `relations` of the rule's `origin` take the places of their names in braces.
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
      {# Unless the SQL gives an alias, it knows the relation by its name, whatever the table is called. #}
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
  Beside a relation, it takes {candidate: SQL} for rows that are given as SQL, such as an audit's, and
  {source: [SOURCE, TABLE]} for a source on which the test is not to depend.
#}
{% macro relation_argument(check, name, value) %}
  {% if value is mapping and value.render is not defined and 'source' in value %}
    {{ return(source(*value.source) if execute else api.Relation.create(identifier=value.source[1])) }}
  {% elif value is none or value is string or (value.render is not defined and value.candidate is not defined) %}
    {% do accord.refuse(check, '`' ~ name ~ "` must be ref('...') or source('...', '...'), got " ~ value ~ '.') %}
  {% endif %}
  {{ return(value.candidate | default(value)) }}
{% endmacro %}
