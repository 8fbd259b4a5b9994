{#
  Turns dbt's outcomes into results. `test_results` and `build_results` return none if the store has lost what the test
  or the model left there.
#}

{% macro test_results(outcome, test, resource) %}
  {% set status, called = outcome.status | lower, test.get('test_metadata') or test.config.meta.accord_scan %}
  {% set is_accords, has_run = called.get('namespace') == 'accord', status in ('pass', 'warn', 'fail') %}
  {% set store = accord.store() %}
  {% set left = store['tests'].get(test['unique_id']) or store['measured'].get(test['name']) if is_accords else {} %}
  {# A test that dbt State `reused` has sent no query, but it may have measured while it was rendered. #}
  {% if (has_run and left is none) or (left and 'results' in left and status not in ('error', 'skipped')) %}
    {{ return(left and left['results']) }}
  {% endif %}

  {% set own = resource.own_tests.get(accord.test_signature(test)) if resource.own_tests and not is_accords %}
  {% set entries = accord.entries_of(test) if is_accords or own else [] %}
  {% set results = [] %}
  {% for entry in entries %}
    {% set check = {'not_null': 'required', 'unique': 'unique_key'}.get(entry.test, entry.test) %}
    {% set entry = dict(entry, name=own.name, fingerprint=own.fingerprint) if own else entry %}
    {% set rule = {'name': entry.name, 'check': check, 'entry': entry} %}
    {% if status == 'skipped' %}
      {% do results.append(accord.result(rule, 'skipped', 'dbt skipped the test', status='skipped')) %}
    {% elif status == 'error' %}
      {% do results.append(accord.result(rule, 'could-not-run', 'the test could not run', status='error')) %}
    {% elif not has_run %}
      {% do results.append(accord.result(rule, 'unknown-status', 'dbt ended it as ' ~ status, status='unknown')) %}
    {% elif own %}
      {% set noun = 'repeated key' if 'unique' in check else 'offending row' %}
      {% do rule.update(severity=entry.severity, limit_text='no offending row', demand=own.demand, noun=noun) %}
      {% do results.extend(accord.counted_results(outcome, dict(rule, counts_offenders=true), {})) %}
    {% else %}
      {% do results.extend(accord.counted_results(outcome, left.rule, left)) %}
    {% endif %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{#
  Text that identifies one of the project's own tests. Such a test is recorded only if it stands in for a rule, and
  `generate` lists those tests in `own_tests` under this text.
#}
{% macro test_signature(test) %}
  {% set called = test.test_metadata %}
  {% set words = [called.name, ((called.kwargs.get('column_name') or '') | string).strip('"`') | lower] %}
  {% for key in ('expression', 'combination_of_columns', 'column_list', 'to', 'field', 'regex', 'row_condition') %}
    {% do words.append(called.kwargs.get(key)) %}
  {% endfor %}
  {{ return((words + [test.config.get('where')]) | select | map('string') | join(' ')) }}
{% endmacro %}


{#
  The results of a test whose rows dbt has counted. `left` is what the test left in the store, and may have a `query`
  that gives the measured value.
#}
{% macro counted_results(outcome, rule, left) %}
  {% set status, query = outcome.status | lower, left.get('query') %}
  {# Only dbt 1 tells the SQL of the ephemeral models that the query reads. #}
  {% set ephemeral = outcome.node.extra_ctes | default([]) if query else [] %}
  {% if query and (ephemeral or not left.reads_ephemeral) and (status != 'pass' or not rule.names_problems) %}
    {% set with_parents %}
      {% if ephemeral %}with {{ ephemeral | map(attribute='sql') | join(',') }}{% endif %}
      select * from ({{ query }}) accord_outcome
    {% endset %}
    {{ return(accord.judge_query(rule, with_parents)) }}
  {% endif %}

  {# dbt's status is kept, since a hand-written test may have thresholds of its own. #}
  {% set is_count = rule.names_problems or rule['group_by'] is string
    or (rule.counts_offenders and (not query or status != 'pass')) %}
  {% set noun = 'offending group' if rule['group_by'] is string else rule.noun %}
  {% set counted = outcome.failures ~ ' ' ~ noun ~ ('' if outcome.failures == 1 else 's') %}
  {{ return([accord.result(
    rule, 'within-limit' if status == 'pass' else 'offending-rows' if is_count else 'beyond-limit',
    counted if is_count else "dbt v2 does not tell an ephemeral model's measured value",
    status=status,
    breached=status != 'pass' if is_count or rule.severity != 'monitor' else none,
    failures=outcome.failures,
    measured=outcome.failures | string if is_count else none,
    part=rule.get('part'),
  )]) }}
{% endmacro %}


{# The result of building a model, a seed or a snapshot, which the history records under the rule id `build`. #}
{% macro build_results(outcome, resource) %}
  {% set status, node = outcome.status | lower, resource.node %}
  {% set has_results = accord.store().hook_results.get(node.unique_id) is not none %}
  {% if status in ('success', 'warn') and node.resource_type == 'model' and not has_results %}
    {% for hook in accord.node_hooks(node) if 'accord.audit(blocks' in hook %}
      {{ return(none) }}
    {% endfor %}
  {% endif %}

  {% set cause = status in ('error', 'partial success') and resource.contract and (
    accord.store().stopped_builds.get(node.unique_id) or accord.store().refused_batches.get(node.unique_id)
    or accord.cause_in_error(outcome.message or '', node)
  ) %}
  {% if cause %}
    {% set status, reason, message = 'fail', cause.reason, cause.message %}
  {% elif status in ('success', 'warn', 'reused') %}
    {% set status, message = 'pass', 'built' %}
    {% set reason = 'built-untested' if flags.WHICH in ('run', 'seed', 'snapshot') else 'built' %}
  {% elif status == 'skipped' %}
    {% set reason, message = 'skipped', 'dbt skipped the build' %}
  {% elif status in ('error', 'partial success') %}
    {% set status, reason, message = 'error', 'build-error', 'the build failed' %}
  {% else %}
    {% set status, reason, message = 'unknown', 'unknown-status', 'dbt ended the build as ' ~ status %}
  {% endif %}
  {% set broken = {'demand': cause.demand, 'entry': dict(resource.build.entry, needs=cause.columns)} if cause else {} %}
  {% set rule = dict(resource.build, **broken) %}
  {{ return([accord.result(rule, reason, message, status=status, breached=status == 'fail')]) }}
{% endmacro %}


{#
  The cause of a failed build, if it was dbt's model contract or a constraint, or else none. Only the error's text
  tells. The patterns match the start of the warehouse's message, since users' names and values come later in it.
#}
{% macro cause_in_error(error, node) %}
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
    {{ return({'reason': 'model-contract', 'message': "dbt's model contract stopped the build"}) }}
  {% elif modules.re.match('[^\\n]*\\n *(?:' ~ starts | join('|') ~ ')', error | lower) %}
    {% set named = '[^\\n]*\\n[^\\n]*?(?:not null constraint failed: \\w+[.]|null value in(?:to)? column "?)(\\w+)' %}
    {% set found = modules.re.match(named, error | lower) %}
    {% set column = found.group(1) if found and found.group(1) in node.columns | map('lower') | list %}
    {% set is_repeat = modules.re.match('[^\\n]*\\n[^\\n]*?(?:duplicate key|primary key or unique)', error | lower) %}
    {% set key = accord.declared_constraints(node, ['primary_key']) if is_repeat else [] %}
    {{ return(accord.constraint_cause(column, key)) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{#
  The time at which a relation had the rows that its results are about: the end of its build or, if it was not built,
  the start of a test. Runs can overlap, and the run that ends last may not have seen the latest rows.
#}
{% macro observed_at(outcome, is_test) %}
  {% set steps = outcome['timing'] or [] %}
  {% set time = '' if not steps else steps[0].started_at if is_test else steps[-1].completed_at %}
  {% set found = modules.re.match('([0-9-]{10}).([0-9:]{8}(?:[.][0-9]{1,6})?)', time | string) %}
  {{ return(found.group(1) ~ ' ' ~ found.group(2) if found else none) }}
{% endmacro %}
