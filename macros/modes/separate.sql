{# `scan: separate`, and hand-written tests: one rule as the query of a dbt test. Every test ends by calling this. #}
{% macro test_query(relation, rule, is_settled=false) %}
  {% if rule['is_listed'] %}
    {{ return(rule) }}
  {% elif not execute %}
    {{ return(accord.configure_test()) }}
  {% elif not is_settled and ('targets' in rule['entry'] or 'warn_until' in rule['entry']
      or 'relations' in rule['entry']) %}
    {{ return(accord.varying_test_query(relation, rule.entry)) }}
  {% elif model['unique_id'] in accord.store()['apart'] %}
    {{ return(accord.test_scan(relation)) }}
  {% endif %}

  {% set no_rows = 'select * from (select 1 as idle) accord_idle where 1 = 0' %}
  {% set relation = accord.judged_relation(rule.entry) if rule['entry']['rows_from'] else relation %}
  {% if relation is none or not rule['entry'] %}
    {% do accord.remember('tests', model.unique_id, {'results': []}) %}
    {{ return(no_rows) }}
  {% endif %}
  {% set shared = accord.shared_results(relation, rule) %}
  {% set has_passed = shared and shared['results'][0]['status'] == 'pass' %}
  {% if has_passed and not should_store_failures() %}
    {% do accord.remember('tests', model.unique_id, {'results': shared['results']}) %}
    {{ return(no_rows) }}
  {% endif %}

  {% set scope = accord.scope(accord.tested_node(model), relation, rule.filter) %}
  {% set may_differ = rule.entry['never_text']
    and not (accord.has_declared_columns(scope.node) or accord.reads_ephemeral()) %}
  {% set unread = accord.without_its_column(
    rule, scope, accord.column_names(accord.rows_sql(relation)) | map('lower') | list
  ) if (rule.entry['if_present'] or may_differ) and accord.is_checking() %}
  {% if unread or (rule.idle_under and accord.partial_build() in rule.idle_under) %}
    {% do accord.remember('tests', model.unique_id, {'results': [unread] if unread else []}) %}
    {{ return('select 1 as unread' if unread and unread.status != 'pass' else no_rows) }}
  {% endif %}

  {% set rule = accord.with_parts([rule], scope)[0] %}
  {% set scope = accord.scope(scope.node, relation, rule.filter, rule.part) if rule.part else scope %}
  {% if rule.limits or rule.judged_by or rule.severity == 'monitor' %}
    {{ return(accord.measured_test_query(rule, scope, shared.results if shared else none)) }}
  {% elif shared and shared.measured_by == model.unique_id %}
    {# This test has already read the table, for the shared scan. So it gives dbt as many made-up rows as offend. #}
    {% do accord.remember('tests', model.unique_id, {'results': shared.results}) %}
    {% set count, places = shared.results[0].failures, [] %}
    {% set as_many_rows -%}
      -- A pass with other rules has counted what offends. `accord rows` shows the rows themselves.
      select 1 as offending
      {%- for digit in count | string | list %}
        {%- set name, values = 'digit_' ~ loop.index, range(digit | int + 1 if loop.first else 10) | batch(1) | list %}
        {%- do places.append('cast(' ~ name ~ ' as ' ~ dbt.type_bigint() ~ ') * 1' ~ '0' * loop.revindex0) %}
      {{ 'from' if loop.first else 'cross join' }} ({{ accord.inline_rows([name], values) }}) accord_{{ name }}
      {%- endfor %}
      where {{ places | join(' + ') }} < {{ count }}
    {%- endset %}
    {{ return(as_many_rows) }}
  {% endif %}
  {% set query = accord.offenders_sql(rule, scope) %}
  {% do accord.remember('tests', model.unique_id, {
    'rule': rule, 'query': query if rule.names_problems else none,
    'reads_ephemeral': rule.names_problems and accord.reads_ephemeral(),
  }) %}
  {#
    A rule that passed gives no rows, but a table of stored failures still needs their columns. A view of stored
    failures must stay current, so it gets the real query.
  #}
  {% set is_empty = has_passed and config.get('store_failures_as') != 'view' %}
  {{ return('select * from (' ~ query ~ ') accord_offenders where 1 = 0' if is_empty else query) }}
{% endmacro %}


{#
  The query for a rule with `targets`, `warn_until` or `relations`, which only the run can resolve. The rule is made
  again from its entry, since dbt gave the test its default arguments. dbt fixes a test's severity while it parses, so
  the test's `error_if` reads the severity from the column `accord_stops`.
#}
{% macro varying_test_query(relation, entry) %}
  {% set rule = accord.listed_rules([entry], {'node': accord.tested_node(model), 'relation': relation})[0] %}
  {% set query = accord.test_query(relation, dict(rule, is_listed=false), is_settled=true) %}
  {% if 'accord_stops' not in model.config.error_if | string %}
    {{ return(query) }}
  {% endif %}
  select accord_found.*, {{ 1 if rule.severity == 'error' else 0 }} as accord_stops
  from ({{ query }}) accord_found
{% endmacro %}


{#
  The query for a rule with a measured value. dbt keeps only the number of a test's rows, so the rule is checked while
  its test is rendered, and the query only repeats the result.
#}
{% macro measured_test_query(rule, scope, shared) %}
  {% set is_ahead = accord.is_checking() and not accord.reads_ephemeral() %}
  {% if is_ahead %}
    {% set results = shared or accord.check_alone(rule, scope) %}
    {% do accord.remember('tests', model.unique_id, {'results': results}) %}
    {% set rows = [] %}
    {% for result in results[1:] | selectattr('breached') | list or results[:1] %}
      {% set numbers = [] %}
      {% for text in (result.measured, result.baseline) %}
        {% set number = text if accord.is_number_text(text) else 'null' %}
        {% do numbers.append('cast(' ~ number ~ ' as ' ~ accord.dialect().double_type ~ ')') %}
      {% endfor %}
      {% do rows.append([accord.text_literal(result.group_key or '')] + numbers + [1 if result.breached else 0]) %}
    {% endfor %}
    {% set verdicts = accord.inline_rows(['group_key', 'measured_1', 'baseline_1', 'breached_1'], rows) %}
  {% elif rule.judged_by and not rule.limits %}
    {% do accord.refuse(rule.check, "it can't read an ephemeral model. Make it a view.") if accord.is_checking() %}
    {{ return(accord.checking_sql(rule, scope)) }}
  {% else %}
    {% if accord.is_checking() and rule.group_by and not rule.judged_by %}
      {% do accord.refuse(rule.check, "`group_by` can't read an ephemeral model. Make it a view.") %}
    {% elif accord.is_checking() and 'history' in rule.baseline and not dbt_version.startswith('1.') %}
      {% do accord.refuse(rule.check, "on dbt v2, an ephemeral model's count can't be kept. Make it a view.") %}
    {% endif %}
    {% set verdicts = accord.checking_sql(rule, scope) %}
    {% do accord.remember('tests', model.unique_id, {
      'rule': rule, 'query': none if rule.group_by else verdicts, 'reads_ephemeral': accord.reads_ephemeral(),
    }) %}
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


{# The config that a test takes while dbt parses it. #}
{% macro configure_test(is_scan=false) %}
  {# dbt v2 would warn of SQL that it can't analyse, and may render an analysed test before its model is built. #}
  {% do config(static_analysis='off') if not dbt_version.startswith('1.') %}
  {# Dagster reads a check's description from `meta`, and shows dbt's count as a number of rows. #}
  {% set description = accord.running_node().get('description') %}
  {% do config(meta={'description': description}) if description %}
  {% do config(fail_calc='coalesce(sum(offending), 0)') if is_scan and env_var('DAGSTER_DBT_CLI', '') %}
  {{ return('') }}
{% endmacro %}
