{# The on-run-end hook. One thread writes all results, so tests never race to create the history. #}
{% macro finish_run(results) %}
  {% if not accord.runs_tests() or not results %}
    {{ return('') }}
  {% endif %}

  {% set marker = accord.note_marker() %}
  {% set records = [] %}
  {% for result in results if result.node.resource_type == 'test' and result.status in ('pass', 'warn', 'fail') %}
    {% set ephemeral_models, found, rest = (result.node.compiled_code or '').partition(marker) %}
    {% if found %}
      {% set note = fromjson(rest.partition('\n')[0]) %}
      {% if note.check != 'schema' %}
        {% set outcome = note.get('outcome') or accord.measure(ephemeral_models ~ ' select * from (' ~ note.sql ~ ') accord_outcome') %}
        {% do records.append(accord.report_result(result, note, outcome)) %}
      {% elif result.status != 'pass' %}
        {% for row in run_query(result.node.compiled_code).rows %}
          {% do accord.say(result, note, row[-1] ~ '.') %}
        {% endfor %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% if records and accord.history_is_on() and not accord.partial_build() %}
    {% do accord.append_history(records) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{% macro say(result, note, message) %}
  {% do log('accord: ' ~ result.status | upper ~ ' ' ~ note.node.label ~ ' (' ~ result.node.name ~ '): ' ~ message, info=true) %}
{% endmacro %}


{# Prints what a person needs to know about one result, and returns its row for the history. #}
{% macro report_result(result, note, outcome) %}
  {% set breached = outcome.breached or result.status != 'pass' %}
  {% set first = note.says_first and outcome.baseline is none %}
  {% set template = note.says_first if first else note.says_null if outcome.measured is none and note.says_null else note.says %}
  {% set message = template.replace('{measured}', outcome.measured | string).replace('{baseline}', outcome.baseline | string)
    ~ '. Limit: ' ~ note.limits ~ '.' %}

  {% if breached and note.series and not note.monitor %}
    {% set command = 'accord accept ' ~ note.node.label if note.node.contract
      else "dbt run-operation accord.accept --args '{contract: " ~ note.node.label ~ "}'" %}
    {% do accord.say(result, note, message ~ ' If the new count is right, run: ' ~ command) %}
  {% elif breached or first %}
    {% do accord.say(result, note, message ~ (' The rule only monitors.' if note.monitor else '')) %}
  {% endif %}

  {{ return(dict(
    note.node,
    checked_at=accord.utc_now(),
    rule_id=result.node.name,
    check_name=note.check,
    severity='monitor' if note.monitor else result.node.config.severity | lower,
    status=result.status | lower,
    breached=breached,
    failures=result.failures,
    measured=outcome.measured,
    baseline=outcome.baseline,
    limits=note.limits,
    series=note.series,
    message=message,
  )) }}
{% endmacro %}
