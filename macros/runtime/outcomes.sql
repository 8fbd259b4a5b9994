{# Results for what dbt ran. Each macro gives none if the store has lost what the node left in it. #}

{% macro test_results(outcome, test, resource) %}
  {% set status, called = outcome.status | lower, test.get('test_metadata') or test.config.meta.accord_scan %}
  {% set is_accords, has_run = called.get('namespace') == 'accord', status in ('pass', 'warn', 'fail') %}
  {% set store = accord.store() %}
  {% set left = store['tests'].get(test['unique_id']) or store['measured'].get(test['name']) if is_accords else {} %}
  {% if has_run and (left is none or 'results' in left) %}
    {{ return(left and left['results']) }}
  {% endif %}

  {# A test of the project's own counts only if it stands in for a rule. `generate` lists those by their signature. #}
  {% set signature = [] %}
  {% if resource.own_tests and not is_accords %}
    {% do signature.extend([called.name, ((called.kwargs.get('column_name') or '') | string).strip('"`') | lower]) %}
    {% for key in ('expression', 'combination_of_columns', 'column_list', 'to', 'field', 'regex', 'row_condition') %}
      {% do signature.append(called.kwargs.get(key)) %}
    {% endfor %}
  {% endif %}
  {% set own = signature
    and resource.own_tests.get((signature + [test.config.get('where')]) | select | map('string') | join(' ')) %}
  {% set entries = accord.entries_of(test) if is_accords or own else [] %}
  {% set results = [] %}
  {% for entry in entries %}
    {% set check = {'not_null': 'required', 'unique': 'unique_key'}.get(entry.test, entry.test) %}
    {% set entry = dict(entry, name=own.name, fingerprint=own.fingerprint) if own else entry %}
    {% set rule = {'name': entry.name, 'check': check, 'entry': entry} %}
    {% if status == 'skipped' %}
      {% do results.append(accord.result(rule, 'skipped', 'dbt skipped the test', status='skipped')) %}
    {% elif not has_run %}
      {% do results.append(accord.result(rule, 'could-not-run', 'the test could not run', status='error')) %}
    {% elif own %}
      {% do rule.update(severity=entry.severity, limit_text='no offending row', demand=own.demand) %}
      {% do results.extend(accord.counted_results(outcome, dict(rule, counts_offenders=true), {})) %}
    {% else %}
      {% do results.extend(accord.counted_results(outcome, left.rule, left)) %}
    {% endif %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# For a test whose rows dbt has counted. `left` may have a `query` that tells more. #}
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

  {# dbt's verdict stands, since a hand-written test may have thresholds of its own. #}
  {% set is_count = rule.names_problems or (rule.counts_offenders and (not query or status != 'pass')) %}
  {{ return([accord.result(
    rule, 'within-limit' if status == 'pass' else 'offending-rows' if is_count else 'beyond-limit',
    outcome.failures ~ ' offending' if is_count else "dbt v2 does not tell an ephemeral model's measured value",
    status=status,
    breached=status != 'pass' if is_count or rule.severity != 'monitor' else none,
    failures=outcome.failures,
    measured=outcome.failures | string if is_count else none,
    part=rule.get('part'),
  )]) }}
{% endmacro %}


{# The build's own result. #}
{% macro build_results(outcome, resource) %}
  {% set status, node = outcome.status | lower, resource.node %}
  {% set has_results = accord.store().hook_results.get(node.unique_id) is not none %}
  {% if status == 'success' and node.resource_type == 'model' and not has_results %}
    {% for hook in accord.node_hooks(node) if 'accord.audit(blocks' in hook %}
      {{ return(none) }}
    {% endfor %}
  {% endif %}

  {% set cause = status in ('error', 'partial success') and resource.contract and (
    accord.store().stopped_builds.get(node.unique_id) or accord.cause_in_error(outcome.message or '', node)
  ) %}
  {% if cause %}
    {% set status, reason, message = 'fail', cause.reason, cause.message %}
  {% elif status == 'success' %}
    {% set status, reason, message = 'pass', 'built', 'built' %}
  {% elif status == 'skipped' %}
    {% set reason, message = 'skipped', 'dbt skipped the build' %}
  {% else %}
    {% set status, reason, message = 'error', 'build-error', 'the build failed' %}
  {% endif %}
  {% set broken = {'demand': cause.demand, 'entry': dict(resource.build.entry, needs=cause.columns)} if cause else {} %}
  {% set rule = dict(resource.build, **broken) %}
  {{ return([accord.result(rule, reason, message, status=status, breached=status == 'fail')]) }}
{% endmacro %}


{#
  dbt's model contract and a warehouse's constraints make themselves known only in an error's text. Only
  the words that start the warehouse's own message are read, since names and values come later.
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
    {% set since = ', since ' ~ column ~ ' would hold NULL' if column else '' %}
    {% set key = [] %}
    {% if modules.re.match('[^\\n]*\\n[^\\n]*?(?:duplicate key|primary key or unique)', error | lower) %}
      {% for constraint in node.get('constraints') or [] if constraint.type | string == 'primary_key' %}
        {% do key.extend(constraint.columns) %}
      {% endfor %}
      {% for name, stated in node.columns.items() %}
        {% do key.append(name) if 'primary_key' in (stated.get('constraints') or []) | map(attribute='type') | list %}
      {% endfor %}
    {% endif %}
    {{ return({
      'reason': 'constraint', 'message': 'a constraint stopped the build' ~ since,
      'columns': [column] if column else key, 'demand': 'not NULL' if column else 'no repeated key' if key else none,
    }) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
