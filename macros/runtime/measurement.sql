{#
  A rule with a measured value runs its one query while the test is rendered. The result rides in a
  comment of the test's SQL to `finish_run`, which reports it and records it.
#}

{% macro note_marker() %}
  {{ return('-- accord result: ') }}
{% endmacro %}


{% macro measurement_sql(rule, rows) -%}
select measured, baseline, case when {{ rule.breach }} then 1 else 0 end as breached
from (
  select {{ rule.measured }} as measured, {{ rule.get('baseline') or 'cast(null as ' ~ dbt.type_int() ~ ')' }} as baseline
  {{ '' if rule.get('standalone') else 'from ' ~ rows }}
) accord_measures
{%- endmacro %}


{# Values come back as text, since a comment can hold no Decimal. #}
{% macro measure(sql) %}
  {% set row = run_query(sql).rows[0] %}
  {{ return({'measured': accord.number_text(row[0]), 'baseline': accord.number_text(row[1]), 'breached': row[2] == 1}) }}
{% endmacro %}


{% macro number_text(value) %}
  {{ return(none if value is none else modules.re.sub('[.]0*$|([.][0-9]*[1-9])0+$', '\\1', value | string)) }}
{% endmacro %}


{% macro number_literal(text) %}
  {{ return('cast(' ~ (text if accord.is_number_text(text) else 'null') ~ ' as ' ~ accord.double_type() ~ ')') }}
{% endmacro %}


{# Returns `offenders`, or else the measured value beside its limits, if the rule is breached. #}
{% macro measured_query(rule, rows, offenders, monitor) %}
  {% set sql = accord.measurement_sql(rule, rows) %}
  {% set note = {'node': accord.describe_node(accord.tested_node()), 'monitor': monitor, 'sql': sql} %}
  {% for key in ('check', 'limits', 'says', 'says_null', 'says_first', 'series') %}
    {% do note.update({key: rule.get(key)}) %}
  {% endfor %}

  {% if accord.runs_tests() and not accord.reads_ephemeral() %}
    {% set outcome = accord.measure(sql) %}
    {% do note.update({'outcome': outcome}) %}
    {% set sql = 'select ' ~ accord.number_literal(outcome.measured) ~ ' as measured, '
      ~ accord.number_literal(outcome.baseline) ~ ' as baseline, ' ~ outcome.breached | int ~ ' as breached' %}
  {% endif %}

  {% set breaches = 'from (' ~ sql ~ ') accord_outcome where ' ~ ('1 = 0' if monitor else 'breached = 1') %}
  {% if offenders %}
    {% set query = 'select * from (' ~ offenders ~ ') accord_offenders\nwhere exists (select 1 ' ~ breaches ~ ')' %}
  {% else %}
    {% set query = 'select measured, baseline, ' ~ accord.text_literal(rule.limits) ~ ' as limits\n' ~ breaches %}
  {% endif %}
  {{ return(accord.note_marker() ~ tojson(note) ~ '\n' ~ query) }}
{% endmacro %}
