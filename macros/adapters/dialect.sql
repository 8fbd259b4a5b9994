{# Everything that differs between warehouses is a fact. default.sql describes each one. #}

{#
  The facts about this warehouse. A project's own `NAME__dialect`, if dbt dispatches to it, wins over the
  package's, and that wins over the defaults.
#}
{% macro dialect() %}
  {% set known = accord.store()['run']['dialect'] %}
  {% if known %}
    {{ return(known) }}
  {% endif %}
  {% set facts, given = accord.default__dialect(), adapter.dispatch('dialect', 'accord')() %}
  {% if not execute %}
    {{ return(dict(facts, **given)) }}
  {% endif %}

  {% for name in given if name not in facts %}
    {% do accord.refuse('dialect', '`' ~ name ~ '` is no fact. macros/adapters/default.sql lists them.') %}
  {% endfor %}
  {% set packaged = accord[adapter.type() ~ '__dialect'] %}
  {% do facts.update(packaged() if packaged is defined else {}) %}
  {% do facts.update(given) %}
  {% do facts.update(
    text_type=facts.text_type or dbt.type_string(),
    timestamp_type=facts.timestamp_type or dbt.type_timestamp(),
    double_type=facts.double_type or dbt.type_float(),
    is_nan=facts.is_nan or 'lower(cast({expression} as ' ~ dbt.type_string() ~ ")) = 'nan'"
  ) %}
  {# dbt v2 commits each statement as it goes, and may send the next on another connection. #}
  {% if not dbt_version.startswith('1.') %}
    {% do facts.update(undoes_builds=false, hook_after_commit=false) %}
    {% do facts.update(stages_temporarily=false, has_sessions=false, failed_insert='not undone') %}
  {% endif %}
  {{ return(accord.remember('run', 'dialect', facts)) }}
{% endmacro %}


{# A fact that is SQL, with its arguments filled in. If the warehouse lacks the fact, an error asks the user for it. #}
{% macro dialect_sql(name) %}
  {% set sql = accord.dialect()[name] if execute else '' %}
  {% if sql is none %}
    {% do exceptions.raise_compiler_error('accord: this rule is not supported on ' ~ adapter.type()
      ~ '. Give the fact `' ~ name ~ '` in a macro `' ~ adapter.type() ~ '__dialect` of your project,'
      ~ ' and put the project first in `dispatch` for the namespace accord.') %}
  {% endif %}
  {{ return(sql.format(**kwargs)) }}
{% endmacro %}
