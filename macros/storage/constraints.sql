{#
  A pre-hook for an incremental model with a sensitive column. `generate` writes no constraint whose error would print
  its values, but a table keeps its constraints from before the column became sensitive. This hook drops Accord's.

  required, key  the contract's required columns, and the columns of its primary key
  quotes_rows    true if the error of any constraint quotes the whole row. Otherwise only the key is sensitive.
#}
{% macro drop_telling_constraints(required, key, quotes_rows) %}
  {% if not (accord.is_checking() and accord.dialect().constraints_sql and is_incremental()) %}
    {{ return('') }}
  {% endif %}
  {% set node, stored = accord.tested_node(model), accord.stored_constraints(this) %}
  {% set declared, ours = accord.declared_constraints(node), [] %}
  {% if modules.re.search('(?i)not\\s+null|primary\\s+key', accord.node_hooks(node) | join) %}
    {{ return('') }}
  {% endif %}
  {% for name in required + key %}
    {% do ours.append(accord.text_argument('constraints', 'required', name) | lower) %}
  {% endfor %}
  {% set old_key = [] if accord.declared_constraints(node, ['primary_key']) else stored.primary_key %}
  {% set old = stored.not_null | reject('in', declared) | list if quotes_rows else old_key %}
  {% if not old %}
    {{ return('') }}
  {% elif old | reject('in', ours) | list or 'drop_constraints' not in accord.dialect().own_macros %}
    {% do accord.refuse('constraints', 'the table of ' ~ model.name ~ ' has an old constraint on ' ~ old | join(', ')
      ~ ', whose error would print sensitive values. Nothing was built. Drop the constraint, or build with'
      ~ ' --full-refresh. If it is your own, state it in the YAML.') %}
  {% endif %}
  {% set dropped = accord[accord.dialect().own_macros.drop_constraints](this, old, old_key) %}
  {% do log('accord: dropped the constraints of ' ~ model.name ~ ' on ' ~ dropped | join(', ')
    ~ ', since their errors would print sensitive values. Its tests check those rules.', info=true) if dropped %}
  {{ return('') }}
{% endmacro %}


{# In lower case, a table's columns that are `not_null`, and those of its `primary_key`. #}
{% macro stored_constraints(table) %}
  {% set query = accord.dialect_sql(
    'constraints_sql',
    database=table.include(schema=false, identifier=false).render(), schema=table.include(identifier=false).render(),
    relation_text=accord.text_literal(table.render()), name_text=accord.text_literal(table.identifier | lower),
    database_text=accord.text_literal(table.database | lower), schema_text=accord.text_literal(table.schema | lower)
  ) %}
  {% set found = {'not_null': [], 'primary_key': []} %}
  {% for row in run_query(query).rows %}
    {% do found[row[1]].append(row[0] | string | lower) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# In lower case, the columns to which a model's YAML gives a constraint, or one of those `types`, in this run. #}
{% macro declared_constraints(node, types=none) %}
  {% set declared, relaxed = [], accord.relaxed_constraints(node) %}
  {% for holder in node.columns.values() | list + [node] %}
    {% for constraint in holder.get('constraints') or [] if not types or constraint.type | string in types %}
      {% for name in (constraint.get('columns') or [] if 'unique_id' in holder else [holder.name]) %}
        {% set bare = name.strip('"`') | lower %}
        {% do declared.append(bare) if bare not in relaxed.get(constraint.type | string, []) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(declared | unique | list) }}
{% endmacro %}


{#
  dbt does not tell why a batch of a microbatch model has failed. So the audit looks in the `staged` rows for anything
  that a constraint is about to refuse, and stores that as the cause.
#}
{% macro foresee_refusal(staged) %}
  {% set node, stored = accord.tested_node(model), accord.column_names(accord.rows_sql(staged)) %}
  {% set required = accord.declared_constraints(node, ['not_null', 'primary_key']) %}
  {% set key, counted, key_sql = accord.declared_constraints(node, ['primary_key']), [], [] %}
  {% for name in stored if name | lower in required %}
    {% do counted.append(name) %}
    {% do key_sql.append(adapter.quote(name)) if name | lower in key %}
  {% endfor %}
  {% set query %}
    select
      {%- for name in counted %}
      count(*) - count({{ adapter.quote(name) }}) as nulls_{{ loop.index }},
      {%- endfor %}
      {% if key_sql -%}
      count(*) - (
        select count(*) from (select distinct {{ key_sql | join(', ') }} from {{ accord.rows_sql(staged) }}) accord_keys
      )
      {%- else %}0{% endif %} as repeats
    from {{ accord.rows_sql(staged) }}
  {% endset %}
  {% for count in (run_query(query).rows[0] | list if counted else []) %}
    {% set column = none if loop.last else counted[loop.index0] | lower %}
    {% if count > 0 %}
      {% do accord.remember('refused_batches', model.unique_id, accord.constraint_cause(column, key), replace=false) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# Why a constraint stopped a build: a NULL in `column`, or else a repeated `key`, if either is known. #}
{% macro constraint_cause(column, key) %}
  {{ return({
    'reason': 'constraint',
    'message': 'a constraint stopped the build' ~ (', since ' ~ column ~ ' would hold NULL' if column else ''),
    'columns': [column] if column else key,
    'demand': 'not NULL' if column else 'no repeated key' if key else none,
  }) }}
{% endmacro %}
