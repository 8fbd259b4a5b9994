{# Finds the history's rows that belong to a relation's past. #}

{#
  A subquery for the history's rows about the scope's relation up to now, or none if there can be none. Rows from before
  the relation was moved or its model renamed count too, so that neither costs a rule its baseline.

  series      if given, the rows come from the history that `accord_baseline_schema` names, if it names one
  needs_hook  true if the rule would never have a baseline unless each run were recorded
#}
{% macro past_rows(rule, scope, series=none, needs_hook=false) %}
  {% if not (accord.is_checking() or flags.WHICH == 'run-operation') or accord.partial_build() %}
    {{ return(none) }}
  {% endif %}
  {% set table = accord.own_table('accord_history', of_baselines=series is not none) %}
  {% set is_named = series and (var('accord_baseline_schema', none) or var('accord_baseline_database', none)) %}
  {% set can_record = not dbt_version.startswith('1.') or 'operation.accord.accord-on-run-end-0' in graph.nodes %}
  {% if needs_hook and accord.is_checking() and not (is_named or can_record) %}
    {% do accord.refuse(rule.check, "dbt_project.yml disables Accord's on-run-end hook, so no baseline can be kept."
      ~ ' Under `models`, set `accord: {+enabled: true}`.') %}
  {% endif %}
  {% set history, resource = accord.stored_rows(table), accord.describe_node(scope.node) %}
  {% if is_named and not history %}
    {% do accord.refuse(rule.check, 'the baselines are to come from ' ~ table.relation ~ ', but there is no such table.'
      ~ ' Check the var `accord_baseline_schema`, and give `accord_baseline_database` if it is in another database.') %}
  {% endif %}
  {% set relations = [] if not history else [resource.relation_name] if not is_named
    else accord.baseline_relations(history, resource, scope.node, series, table.relation.schema) %}
  {% if not relations %}
    {{ return(none) }}
  {% endif %}

  {% set is_same_dataset = accord.same_dataset_sql(resource) %}
  {% set is_its_own -%}
    relation_name in (
      {%- for name in relations %}{{ accord.text_literal(name) }}{{ ', ' if not loop.last }}{% endfor -%}
    )
  {%- endset %}
  (
    select history.*
    from {{ history }} history
    cross join (
      select min(written_at) as since from {{ history }} history where {{ is_same_dataset }} and {{ is_its_own }}
    ) accord_own
    where checked_at <= {{ accord.moment_literal(accord.utc_now()) }}
      and {{ is_same_dataset }}
      and ({{ is_its_own }}
        {%- if not is_named %}
        or target_schema = {{ accord.text_literal(resource.target_schema) }} and (since is null or written_at < since)
          and relation_name not like 'on %: %'
        {%- endif %}
      )
  )
{% endmacro %}


{# True for the history's rows about a resource, or about the same major version of its contract. #}
{% macro same_dataset_sql(resource) -%}
  (node_id = {{ accord.text_literal(resource.node_id) }}
    {%- if resource.contract %} or contract = {{ accord.text_literal(resource.contract) }}
    and coalesce(contract_version, '.') like '{{ (resource.contract_version or '').partition('.')[0] }}.%'
    {%- endif -%}
  )
{%- endmacro %}


{#
  In the history that `accord_baseline_schema` names, the relations whose counts are the baselines. Targets may share
  that history, and then the schema's name tells which target is meant.
#}
{% macro baseline_relations(history, resource, node, series, history_schema) %}
  {% set query %}
    select distinct relation_name
    from {{ history }} history
    where {{ accord.same_dataset_sql(resource) }} and series = {{ accord.text_literal(series) }}
      and relation_name not like 'on %: %'
  {% endset %}
  {% set by_schema = {} %}
  {% for name in run_query(query).rows | map('first') | map('string') %}
    {% do by_schema.setdefault(name.rpartition('.')[0] | lower, []).append(name) %}
  {% endfor %}

  {% set stated = var('accord_baseline_target_schema', none) %}
  {% if stated is none and by_schema | length < 2 %}
    {% if node.schema | lower in by_schema and target.schema | lower != history_schema | lower %}
      {% do log('accord: the history in ' ~ history_schema ~ " holds only this target's counts of " ~ node.name
        ~ ", so those are its baseline. To wait for another's, set `accord_baseline_target_schema`.", info=true) %}
    {% endif %}
    {{ return(by_schema.values() | first | default([])) }}
  {% endif %}
  {# By default dbt names a custom schema TARGET_CUSTOM, but many projects use just CUSTOM. #}
  {% set start = (stated or history_schema) | lower %}
  {% set custom = (node.config.get('schema') or '') | lower %}
  {% set found = by_schema.get(start ~ '_' ~ custom) or by_schema.get(custom) or by_schema.get(start) %}
  {% if not found and stated is none %}
    {% do accord.refuse('baseline', 'the baseline of ' ~ node.name ~ ' is ambiguous: the history in '
      ~ history_schema ~ ' holds its counts from the schemas ' ~ by_schema | list | sort | join(', ')
      ~ '. Set the var `accord_baseline_target_schema` to the schema of the target to compare with.') %}
  {% endif %}
  {{ return(found or []) }}
{% endmacro %}
