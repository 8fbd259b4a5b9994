{#
  Fails for each way in which an incremental model's table has fallen behind its model contract. dbt holds only
  the new rows to that contract, and changes no constraint and drops no column until the table is rebuilt.

  columns      all the columns that the table should have
  not_null     the columns that should have a not_null constraint
  primary_key  the columns that should make up its primary key
#}
{% test stored_table(model, columns=none, not_null=none, primary_key=none) %}
  {% do accord.refuse_unknown('stored_table', kwargs) if kwargs %}
  {% set wanted = {'columns': [], 'not_null': [], 'primary_key': []} %}
  {% for key, names in (('columns', columns or []), ('not_null', not_null), ('primary_key', primary_key)) %}
    {% for name in ([] if names is none else accord.list_argument('stored_table', key, names)) %}
      {% do wanted[key].append(accord.text_argument('stored_table', key, name) | lower) %}
    {% endfor %}
  {% endfor %}
  {% set rule = accord.rule(
    model, 'stored_table', offenders=accord.stored_table_problems_sql, names_problems=true, parameters=wanted,
    noun='difference', limit_text='as after --full-refresh'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro stored_table_problems_sql(rule, scope) -%}
  {%- set wanted, problems = rule.parameters, [] -%}
  {%- for name in (accord.column_names(scope.rows) if accord.can_query_ahead() else []) -%}
    {%- if name | lower not in wanted['columns'] -%}
      {%- do problems.append('column ' ~ name ~ ' is not in the contract') -%}
    {%- endif -%}
  {%- endfor -%}

  {%- if accord.dialect().constraints_sql and accord.can_query_ahead() -%}
    {%- do problems.extend(accord.constraint_problems(wanted, scope.node, accord.tested_relation(scope.node))) -%}
  {%- endif -%}

  {%- set rows = [["''"]] -%}
  {%- for problem in problems -%}
    {%- do rows.append([accord.text_literal(problem)]) -%}
  {%- endfor -%}
  select problem
  from ({{ accord.inline_rows(['problem'], rows) }}) accord_problems
  where problem <> ''
{%- endmacro %}


{% macro constraint_problems(wanted, node, table, trusts_hooks=true) %}
  {% set found, problems = accord.stored_constraints(table), [] %}
  {% set relaxed = accord.relaxed_constraints(node) %}
  {% for name in wanted.not_null if name not in found.not_null and name not in relaxed.not_null %}
    {% do problems.append('column ' ~ name ~ ' lacks its not_null constraint') %}
  {% endfor %}
  {% if relaxed.primary_key and found.primary_key %}
    {% do problems.append('the table keeps its old primary key') %}
  {% elif wanted.primary_key and not relaxed.primary_key
      and wanted.primary_key | sort != found.primary_key | sort %}
    {% do problems.append('the table lacks its primary key (' ~ wanted.primary_key | join(', ') ~ ')') %}
  {% endif %}

  {#
    A constraint that outlives its rule refuses good rows. But a constraint that the user's own YAML or hooks could have
    added is not reported.
  #}
  {% set declared = accord.declared_constraints(node) %}
  {% set could_be_hooks = trusts_hooks and accord.could_change_rows(accord.node_hooks(node), node) %}
  {% for name in found.not_null if name in wanted['columns'] and name not in declared
      and (name in relaxed.not_null or name not in relaxed.primary_key) %}
    {% do problems.append('column ' ~ name ~ ' keeps an old constraint') if not could_be_hooks %}
  {% endfor %}
  {{ return(problems) }}
{% endmacro %}
