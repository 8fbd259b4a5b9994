{#
  A result: one row of the history, less what the run and the resource add. docs/history.md describes the
  fields up to `all_checked_at`, which are its columns. The rest are for the end of the run:

  place       the rule's file and line, where it is known
  is_news     whether to print it, since dbt's own output does not say it
  can_accept  whether `accord accept` would take what was measured as the new baseline
  part        the rule's own, from which `with_marks` fills in the last three columns
#}
{% macro result(
  rule_id, check_name, status, message, severity=none, breached=none, failures=none, measured=none,
  baseline=none, limits=none, series=none, group_key=none, place=none, is_news=false, can_accept=false,
  band=(none, none), part=none
) %}
  {{ return({
    'rule_id': rule_id,
    'check_name': check_name,
    'status': status,
    'message': message ~ ' among the rows with ' ~ part.field ~ ' from ' ~ part.start ~ ' on'
      if part and part.condition else message,
    'severity': severity,
    'breached': breached,
    'failures': failures,
    'measured': measured,
    'baseline': baseline,
    'limits': limits,
    'series': series,
    'group_key': group_key,
    'lower_limit': band[0],
    'upper_limit': band[1],
    'mark': none,
    'checked_from': none,
    'all_checked_at': none,
    'part': part,
    'place': place,
    'is_news': is_news,
    'can_accept': can_accept,
  }) }}
{% endmacro %}


{# What a person needs to know about one result. `resource` is from `describe_node`. #}
{% macro result_sentence(resource, result) -%}
  {{ result.status | upper }} {{ resource.label }} ({{ result.rule_id }}{{ ', ' ~ result.place if result.place }}):
  {{- ' ' ~ result.message }}. Limit: {{ result.limits }}.
  {%- if result.breached and result.severity == 'monitor' %} The rule only monitors.{% endif %}
  {{- accord.rows_hint(resource, result) if result.breached and resource.contract and not result.can_accept }}
  {%- if result.can_accept and result.status != 'pass' %}
    {{- ' If the change is real' if result.check_name == 'drift' else ' If the new count is right' }}, run:
    {%- if resource.contract %} accord accept {{ resource.label }}
    {%- else %} dbt run-operation accord.accept --args '{contract: {{ resource.label }}}'
    {%- endif %}
  {%- endif %}
{%- endmacro %}


{# The command that shows what offends, safe to paste into a shell. #}
{% macro rows_hint(resource, result) -%}
  {%- set is_plain = accord.whole_match('[A-Za-z0-9_][A-Za-z0-9_.-]*', resource.label) is not none -%}
  {{- ' To see it, run: accord rows ' }}
  {{- (resource.label if is_plain else "'" ~ resource.label.replace("'", "'\\''") ~ "'") }}
  {{- ' ' ~ result.rule_id if result.rule_id != 'build' }}
{%- endmacro %}
