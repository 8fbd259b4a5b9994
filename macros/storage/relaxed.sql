{#
  Constraints whose rules this run relaxes. A model's `meta.accord.relaxed` lists the constraints that some runs leave
  out. Each has its `type` and `columns`, and the `targets` on which or the `day` through which it is left out.
#}

{# In lower case, the columns whose `not_null` this run leaves out, and the columns of a `primary_key` left out. #}
{% macro relaxed_constraints(node) %}
  {% set facts = (node.config.get('meta') or {}).get('accord') or (node.get('meta') or {}).get('accord') or {} %}
  {% set found = {'not_null': [], 'primary_key': []} %}
  {% for constraint in facts['relaxed'] or [] if target.name in (constraint['targets'] or [])
      or (constraint['day'] and accord.has_not_passed(constraint.day)) %}
    {% do found[constraint.type].extend(constraint.columns) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{#
  Removes the relaxed constraints from the SQL of `get_table_columns_and_constraints`. dbt writes each column on its own
  line, and Accord's constraints come last on that line.
#}
{% macro without_relaxed(definition) %}
  {% if not execute or model['unique_id'] not in graph.get('nodes', {}) %}
    {{ return(definition) }}
  {% endif %}
  {% set relaxed, sql = accord.relaxed_constraints(graph.nodes[model.unique_id]), namespace(text=definition | string) %}
  {% for type, names in relaxed.items() %}
    {% for name in names %}
      {% set on_column = '(?im)^( *(?:{0}|"{0}"|`{0}`) .*) '.format(accord.regex_for(name)) ~ type.replace('_', ' ') %}
      {% set sql.text = modules.re.sub(on_column, '\\1', sql.text) %}
    {% endfor %}
  {% endfor %}
  {{ return(modules.re.sub('(?i),\\s*\\n *primary key [(].*[)]', '', sql.text) if relaxed.primary_key else sql.text) }}
{% endmacro %}


{# A pre-hook that drops the relaxed constraints from an incremental model's table, which would otherwise keep them. #}
{% macro drop_relaxed_constraints() %}
  {% set dialect = accord.dialect() %}
  {% if not (accord.is_checking() and dialect.constraints_sql and is_incremental()) %}
    {{ return('') }}
  {% endif %}
  {% set relaxed = accord.relaxed_constraints(accord.tested_node(model)) %}
  {% set stored = accord.stored_constraints(this) if relaxed.not_null or relaxed.primary_key else relaxed %}
  {% set key = stored.primary_key if relaxed.primary_key else [] %}
  {% set required = stored.not_null | select('in', relaxed.not_null) | list %}
  {% if 'drop_constraints' in dialect.own_macros %}
    {% do accord[dialect.own_macros.drop_constraints](this, required, key) if required or key %}
  {% elif dialect.drop_not_null %}
    {# This warehouse can't drop a primary key. The test `stored_table` reports the key instead. #}
    {% for name in required | reject('in', stored.primary_key) %}
      {% set column = adapter.quote(accord.stored_types(this)[name].name) %}
      {% do run_query(accord.dialect_sql('drop_not_null', relation=this, column=column)) %}
    {% endfor %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
