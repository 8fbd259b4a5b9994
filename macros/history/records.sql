{# dbt's results as records. A warehouse's error text may quote rows, so none of it is kept. #}

{% macro test_records(result, about) %}
  {% set test, status = result.node, result.status | lower %}
  {% set called, arguments = test.test_metadata.name, test.test_metadata.kwargs %}
  {% set name = test.name if test.test_metadata.namespace == 'accord' or 'accord' in test.tags
    else accord.own_test_name(test, about.own_tests) if about.own_tests else none %}
  {% set ephemeral_models, has_note, rest = (test.compiled_code or '').partition('-- accord result: ') %}
  {% set checked = about.node.get('accord_records', ()) | map(attribute='rule_id') | list if 'accord_records' in about.node else () %}

  {% if not name or 'stands down under' in ephemeral_models %}
    {{ return([]) }}
  {% elif status not in ('pass', 'warn', 'fail') %}
    {% set records = [] %}
    {% for rule in (accord.named_rules(arguments.get('rules', {})) if called == 'scan' else none) or [{'name': name, 'test': called}] if rule.name not in checked %}
      {% do records.append({'rule_id': rule.name, 'check_name': rule.test, 'status': 'skipped' if status == 'skipped' else 'error',
        'message': 'dbt skipped the test' if status == 'skipped' else 'the test could not run'}) %}
    {% endfor %}
    {{ return(records) }}
  {% elif name in about.node.get('accord_checked', ()) %}
    {{ return([]) }}
  {% elif has_note %}
    {% set note = fromjson(rest.partition('\n')[0]) or graph.nodes[test.unique_id].accord_note %}
    {{ return(note.records if 'records' in note
      else [accord.record(note.rule, run_query(ephemeral_models ~ ' select * from (' ~ note.sql ~ ') accord_outcome').rows[0])]) }}
  {% endif %}

  {% set problems = run_query(test.compiled_code).columns[-1].values() if called == 'schema' and status != 'pass' else none %}
  {% set limits = [] %}
  {% for key in ('min', 'exclusive_min', 'max', 'exclusive_max') if key in arguments %}
    {% do limits.append(key ~ ' ' ~ arguments[key]) %}
  {% endfor %}
  {{ return([{
    'rule_id': name,
    'check_name': {'not_null': 'required', 'unique': 'unique_key'}.get(called, called),
    'severity': test.config.severity | lower,
    'status': status,
    'breached': status != 'pass',
    'failures': result.failures,
    'measured': result.failures | string,
    'limits': (limits + ['no offending row']) | join(', '),
    'message': problems | join('; ') if problems else result.failures ~ ' offending',
    'is_quiet': not problems,
  }]) }}
{% endmacro %}


{# The rule that a hand-written test stands in for, by the signature that `accord generate` gave it. #}
{% macro own_test_name(test, own_tests) %}
  {% set arguments = test.test_metadata.kwargs %}
  {% set parts = [test.test_metadata.name, (arguments.get('column_name') or '') | string | trim('"`') | lower] %}
  {% for key in ('expression', 'combination_of_columns', 'column_list', 'to', 'field', 'regex', 'row_condition') %}
    {% do parts.append(arguments.get(key)) %}
  {% endfor %}
  {{ return(own_tests.get((parts + [test.config.where]) | select | join(' '))) }}
{% endmacro %}


{# The build's own record, and those that `block` took during it. #}
{% macro build_records(result) %}
  {% set status, said = result.status | lower, (result.message or '') | lower %}
  {% set cause = none if status != 'error'
    else 'a rule blocked the build' if 'accord: blocked' in said
    else "dbt's model contract stopped the build" if 'enforced contract that failed' in said or 'in its contract' in said
    else 'a constraint stopped the build' if modules.re.search('violates [a-z-]+ constraint|constraint[ _](error|failed|violat)|not null constraint|non-nullable column|cannot be null|insert a null', said)
    else none %}
  {% set records = [{
    'rule_id': 'build',
    'check_name': 'build',
    'severity': 'error',
    'status': 'fail' if cause else {'success': 'pass', 'skipped': 'skipped'}.get(status, 'error'),
    'breached': cause is not none,
    'message': cause or {'success': 'built', 'skipped': 'dbt skipped the build'}.get(status, 'the build failed'),
    'is_quiet': true,
  }] %}
  {% for record in graph.nodes[result.node.unique_id].get('accord_records', ()) %}
    {% do records.append(dict(record, is_quiet=record.status == 'fail')) %}
  {% endfor %}
  {{ return(records) }}
{% endmacro %}
