{#
  A result: one row of the history, less what the run and the resource add. docs/reference/history.md describes the
  fields up to `rows_behind`, which are its columns, and lists each `reason`. The rest are for the end of the run:

  told        what the console shows: the rule's `columns`, its `demand`, and as `excuse` the words of any exception
  is_news     whether to print it for a resource without a contract too, since dbt's own output does not say it
  can_accept  whether `accord accept` would take what was measured as the new baseline
  part        the rule's `part` under `new_rows`, from which `with_marks` fills in the last four columns

  `rule` may be just {name, check}. Unless `status` is given, it follows from `breached` and the rule's severity.
#}
{% macro result(
  rule, reason, message, breached=none, status=none, failures=none, measured=none, baseline=none, series=none,
  group_key=none, is_news=false, can_accept=false, band=(none, none), part=none
) %}
  {% set entry, severity = rule['entry'] or {}, rule['severity'] or none %}
  {% set status = status or ({'monitor': 'pass', 'warn': 'warn'}.get(severity, 'fail') if breached else 'pass') %}
  {% set columns = [] %}
  {% for name in (entry['needs'] or entry['fields'] or [entry['column_name']] if breached or is_news else []) if name %}
    {% do columns.append(accord.text_argument(rule.check, 'column_name', name)) %}
  {% endfor %}
  {% set excuse = accord.text_argument(rule.check, 'reason', entry.warn_until.words) if entry['is_excused'] else none %}
  {{ return({
    'rule_id': rule['name'],
    'check_name': rule['check'],
    'status': status,
    'reason': reason,
    'message': message ~ ' among the rows ' ~ part.words if part and part['words'] else message,
    'severity': severity,
    'breached': breached,
    'failures': 0 if status == 'pass' and failures is not none else failures,
    'measured': measured,
    'baseline': baseline,
    'limits': rule['limit_text'] or none,
    'series': series,
    'group_key': group_key,
    'fingerprint': entry['fingerprint'] or none,
    'lower_limit': band[0],
    'upper_limit': band[1],
    'period_start': accord.moment_text(rule['period'][0]) if rule['period'] else none,
    'period_end': accord.moment_text(rule['period'][1]) if rule['period'] else none,
    'mark': none,
    'checked_from': none,
    'all_checked_at': none,
    'rows_behind': none,
    'part': part,
    'told': {'columns': columns, 'demand': rule['demand'] or none, 'excuse': excuse},
    'is_news': is_news,
    'can_accept': can_accept,
  }) }}
{% endmacro %}


{# The console's line for a result: the contract, the rule, its column and limit, and the next command. #}
{% macro result_sentence(resource, result) -%}
  {%- set columns = result.told.columns -%}
  {#- The history says when a rule has no tolerance. On the console that goes without saying. -#}
  {%- set limits = modules.re.sub('(^|, )no offending row$', '', result.limits or '') -%}
  {%- set for_shell = [] -%}
  {%- for word in (resource.label, invocation_args_dict.get('target')) if word -%}
    {%- set is_plain = accord.whole_match('[A-Za-z0-9_][A-Za-z0-9_.-]*', word) -%}
    {%- do for_shell.append(word if is_plain else "'" ~ word.replace("'", "'\\''") ~ "'") -%}
  {%- endfor -%}
  {#- Without the run's own --target, the next command would read another target's table. -#}
  {%- set target_flag = ' --target ' ~ for_shell[1] if for_shell[1:] else '' -%}
  {%- set rule = 'the build' if result.rule_id == 'build' else result.rule_id ~ ', ' ~ result.check_name -%}
  {{ result.status | upper }} {{ resource.label }} ({{ rule }}{{ ' on ' ~ columns | join(', ') if columns }}):
  {{- ' ' ~ result.message }}.
  {%- for label, text in (('Expected', result.told.demand), ('Limit', limits)) if text %}
    {{- ' ' ~ label }}: {{ modules.re.sub('\\s*[\\r\\n]\\s*', ' ', text) }}.
  {%- endfor %}
  {%- if result.breached and result.severity == 'monitor' %} The rule only monitors.{% endif %}
  {%- if result.breached and result.told.excuse %} {{ result.told.excuse }}{% endif %}
  {%- if result.can_accept and result.status != 'pass' %}
    {{- ' If the change is real' if result.reason == 'group-gone' or result.check_name == 'drift'
      else ' If the new count is right' }}, run:
    {%- if resource.contract %} accord accept {{ for_shell[0] }}{{ target_flag }}
    {%- else %} dbt run-operation accord.accept --args '{contract: {{ resource.label }}}'{{ target_flag }}
    {%- endif %}
  {%- elif result.breached and resource.contract and not result.can_accept %}
    {{- ' To see it, run: accord rows ' ~ for_shell[0] }}
    {{- ' ' ~ result.rule_id if result.rule_id != 'build' }}{{ target_flag }}
  {%- endif %}
{%- endmacro %}
