{# `scan: separate`, and hand-written tests: one rule as the query of a dbt test. Every test ends by calling this. #}
{% macro test_query(relation, rule) %}
  {% if rule['is_listed'] %}
    {{ return(rule) }}
  {% elif not execute %}
    {# dbt v2 would warn of SQL that it can't analyse, and may render an analysed test before its model is built. #}
    {% do config(static_analysis='off') if not dbt_version.startswith('1.') %}
    {{ return('') }}
  {% endif %}

  {% set scope = accord.scope(accord.tested_node(model), relation, rule.filter) %}
  {% set checked = accord.recall('checked_rules', scope.node.unique_id) or [] %}
  {% set idle = accord.without_its_column(rule, accord.column_names(accord.rows_sql(relation)) | map('lower') | list)
    if rule['if_present'] and accord.is_checking() and rule.name not in checked %}
  {% if idle or rule.name in checked or (rule.idle_under and accord.partial_build() in rule.idle_under) %}
    {% do accord.leave_for_finish(rule, results=[idle] if idle else []) %}
    {{ return('select * from (select 1 as idle) accord_idle where 1 = 0') }}
  {% endif %}

  {% set rule = accord.with_parts([rule], scope)[0] %}
  {% set scope = accord.scope(scope.node, relation, rule.filter, rule.part.condition) if rule.part else scope %}
  {% if rule.limits or rule.judged_by or rule.severity == 'monitor' %}
    {{ return(accord.measured_test_query(rule, scope)) }}
  {% endif %}
  {% set query = accord.offenders_sql(rule, scope) %}
  {% do accord.leave_for_finish(rule, query=query if rule.names_problems else none) %}
  {{ return(query) }}
{% endmacro %}


{# Tells `finish_run` the running test's results, or a query for them. With neither, dbt's count is the result. #}
{% macro leave_for_finish(rule, results=none, query=none) %}
  {% do accord.remember('tests', model.unique_id, {
    'rule': rule, 'results': results, 'query': query, 'reads_ephemeral': query and accord.reads_ephemeral(),
  }) %}
{% endmacro %}


{# dbt keeps only a count of a test's rows, so a rule with a measured value is checked while its test is rendered. #}
{% macro measured_test_query(rule, scope) %}
  {% set is_ahead = accord.is_checking() and not accord.reads_ephemeral() %}
  {% if is_ahead %}
    {% set results = accord.check_alone(rule, scope) %}
    {% do accord.leave_for_finish(rule, results=results) %}
    {% set rows = [] %}
    {% for result in results[1:] | selectattr('breached') | list or results[:1] %}
      {% set numbers = [] %}
      {% for text in (result.measured, result.baseline) %}
        {% set number = text if accord.is_number_text(text) else 'null' %}
        {% do numbers.append('cast(' ~ number ~ ' as ' ~ accord.double_type() ~ ')') %}
      {% endfor %}
      {% do rows.append([accord.text_literal(result.group_key or '')] + numbers + [1 if result.breached else 0]) %}
    {% endfor %}
    {% set verdicts = accord.inline_rows(['group_key', 'measured_1', 'baseline_1', 'breached_1'], rows) %}
  {% elif rule.judged_by %}
    {% do accord.refuse(rule.check, "it can't read an ephemeral model. Make it a view.") if accord.is_checking() %}
    {{ return(accord.checking_sql(rule, scope)) }}
  {% else %}
    {% if accord.is_checking() and rule.group_by %}
      {% do accord.refuse(rule.check, "`group_by` can't read an ephemeral model. Make it a view.") %}
    {% elif accord.is_checking() and 'history' in rule.baseline and not dbt_version.startswith('1.') %}
      {% do accord.refuse(rule.check, "on dbt v2, an ephemeral model's count can't be kept. Make it a view.") %}
    {% endif %}
    {% set verdicts = accord.checking_sql(rule, scope) %}
    {% do accord.leave_for_finish(rule, query=verdicts) %}
  {% endif %}

  {% set breaches = '1 = 0' if rule.severity == 'monitor' else 'breached_1 = 1' %}
  {% if rule.counts_offenders %}
    select *
    from ({{ accord.offenders_sql(rule, scope) }}) accord_offenders
    where exists (select 1 from ({{ verdicts }}) accord_verdicts where {{ breaches }})
  {% else %}
    select {{ 'group_key, ' if rule.group_by }}measured_1 as measured, baseline_1 as baseline,
      {{ accord.as_text(accord.text_literal(rule.limit_text)) }} as limits
    from ({{ verdicts }}) accord_verdicts
    where {{ breaches }}
  {% endif %}
{% endmacro %}
