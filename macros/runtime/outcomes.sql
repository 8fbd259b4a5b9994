{# Results for what dbt ran. Each macro gives none if the store has lost what the node left in it. #}

{% macro test_results(outcome, test, resource) %}
  {% set status, called = outcome.status | lower, test.get('test_metadata') or test.config.meta.accord_scan %}
  {% set is_accords = called.get('namespace') == 'accord' %}
  {% if is_accords or 'accord' in test.tags %}
    {% set name = test.name %}
  {% else %}
    {% set name = resource.own_tests.get(accord.test_signature(test)) if resource.own_tests else none %}
  {% endif %}
  {% if not name %}
    {{ return([]) }}
  {% elif status not in ('pass', 'warn', 'fail') %}
    {{ return(accord.unrun_results(test, name, status == 'skipped')) }}
  {% endif %}

  {% set left = accord.recall('tests', test.unique_id) if is_accords
    else {'rule': none, 'results': none, 'query': none} %}
  {% if left is none %}
    {{ return(none) }}
  {% elif left.results is not none %}
    {{ return(left.results) }}
  {% endif %}

  {# Only dbt 1 tells the SQL of the ephemeral models that the query reads. #}
  {% set ephemeral = outcome.node.extra_ctes | default([]) if left.query else [] %}
  {% if left.query and (ephemeral or not left.reads_ephemeral) and (status != 'pass' or not left.rule.names_problems) %}
    {% set query %}
      {% if ephemeral %}with {{ ephemeral | map(attribute='sql') | join(',') }}{% endif %}
      select * from ({{ left.query }}) accord_outcome
    {% endset %}
    {{ return(accord.judge_query(left.rule, query)) }}
  {% endif %}

  {# dbt has done the counting, and its verdict stands, since a hand-written test may have thresholds of its own. #}
  {% set is_count = not left.rule or left.rule.names_problems
    or (left.rule.counts_offenders and (not left.query or status != 'pass')) %}
  {{ return([accord.result(
    name, {'not_null': 'required', 'unique': 'unique_key'}.get(called.name, called.name), status,
    outcome.failures ~ ' offending' if is_count else "dbt v2 does not tell an ephemeral model's measured value",
    severity=left.rule.severity if left.rule else test.config.severity | lower,
    breached=status != 'pass' if is_count or left.rule.severity != 'monitor' else none,
    failures=outcome.failures,
    measured=outcome.failures | string if is_count else none,
    limits=left.rule.limit_text if left.rule else 'no offending row',
    part=left.rule.part if left.rule else none,
  )]) }}
{% endmacro %}


{# For a test that was skipped or could not run: a result for each of its rules. #}
{% macro unrun_results(test, name, is_skipped) %}
  {% set called = test.get('test_metadata') or test.config.meta.accord_scan %}
  {% set entries = (called.kwargs.get('rules') if called.name == 'scan' else none) or {name: {'test': called.name}} %}
  {% set status, message = ['skipped', 'dbt skipped the test'] if is_skipped else ['error', 'the test could not run'] %}
  {% set results = [] %}
  {% for rule_id, entry in entries.items() %}
    {% do results.append(accord.result(rule_id, entry.get('test'), status, message)) %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# Tells a hand-written test from its neighbours. `accord generate` lists those that stand in for rules by it. #}
{% macro test_signature(test) %}
  {% set arguments = test.test_metadata.kwargs %}
  {% set parts = [test.test_metadata.name, ((arguments.get('column_name') or '') | string).strip('"`') | lower] %}
  {% for key in ('expression', 'combination_of_columns', 'column_list', 'to', 'field', 'regex', 'row_condition') %}
    {% do parts.append(arguments.get(key)) %}
  {% endfor %}
  {{ return((parts + [test.config.get('where')]) | select | map('string') | join(' ')) }}
{% endmacro %}


{# The build's own result. #}
{% macro build_results(outcome, node) %}
  {% set status = outcome.status | lower %}
  {% set has_results = accord.recall('hook_results', node.unique_id) is not none %}
  {% if status == 'success' and node.resource_type == 'model' and not has_results %}
    {% for hook in accord.node_hooks(node) if accord.hook_call(hook) in ('block', 'block_start', 'block_before') %}
      {{ return(none) }}
    {% endfor %}
  {% endif %}

  {% set cause = none %}
  {% if status == 'error' %}
    {% set cause = accord.recall('stopped_builds', node.unique_id)
      or accord.cause_in_error(outcome.message or '', node.columns) %}
  {% endif %}
  {% if cause %}
    {% set status, message = 'fail', cause %}
  {% elif status == 'success' %}
    {% set status, message = 'pass', 'built' %}
  {% elif status == 'skipped' %}
    {% set message = 'dbt skipped the build' %}
  {% else %}
    {% set status, message = 'error', 'the build failed' %}
  {% endif %}
  {{ return([accord.result('build', 'build', status, message, severity='error', breached=status == 'fail')]) }}
{% endmacro %}


{#
  The results of a resource's build and tests, with those of `block`. A test that ran has looked later than the
  hook, and a test that was skipped knows less. If the build then crashed, the hook's rows were never stored.
#}
{% macro with_hook_results(results, node_id) %}
  {% set from_hook = accord.recall('hook_results', node_id) %}
  {% if not from_hook or results | selectattr('rule_id', 'eq', 'build') | selectattr('status', 'eq', 'error') | list %}
    {{ return(results) }}
  {% endif %}
  {% set tested = results | rejectattr('status', 'eq', 'skipped') | map(attribute='rule_id') | list %}
  {% set standing = from_hook | rejectattr('rule_id', 'in', tested) | list %}
  {% set answered = standing | map(attribute='rule_id') | list %}
  {{ return(results | rejectattr('rule_id', 'in', answered) | list + standing) }}
{% endmacro %}


{#
  dbt's model contract and a warehouse's constraints make themselves known only in an error's text. Only
  the words that start the warehouse's own message are read, since names and values come later.
#}
{% macro cause_in_error(error, columns) %}
  {% set starts = [
    'constraint error: ',
    '(?:null value in column|duplicate key value violates|new row for relation) ',
    '\\[delta_[a-z_]*constraint[a-z_]*\\]',
    'required field \\S+ cannot be null',
    'cannot insert a null value into column',
    'value too long for (?:type )?character',
    '\\w+[(]type=user_error, name=\\w+, message="cannot truncate non-space characters',
    '1000(?:72|78) [(]22000[)]: ',
  ] %}
  {% if modules.re.match('[^\\n]*(?:\\n *|: )This model has an enforced contract that failed[.]\\n', error) %}
    {{ return("dbt's model contract stopped the build") }}
  {% elif modules.re.match('[^\\n]*\\n *(?:' ~ starts | join('|') ~ ')', error | lower) %}
    {% set named = '[^\\n]*\\n[^\\n]*?(?:not null constraint failed: \\w+[.]|null value in(?:to)? column "?)(\\w+)' %}
    {% set found = modules.re.match(named, error | lower) %}
    {% set column = found.group(1) if found and found.group(1) in columns | map('lower') | list %}
    {{ return('a constraint stopped the build' ~ (', since ' ~ column ~ ' would hold NULL' if column else '')) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
