{#
  Fails if quarantine has set too many rows aside.

  valid  the model of the rows that it kept, as ref(...)
  max    how many may be missing from that: a number or a percentage of the rows
#}
{% test rejected_share(model, valid=none, max=none) %}
  {% if kwargs %}
    {% do accord.refuse_unknown('rejected_share', kwargs, 'valid, max') %}
  {% endif %}
  {% set allowed = accord.amount_argument('rejected_share', 'max', max) %}
  {% set rule = accord.rule(
    model, 'rejected_share',
    measured={'aggregate': accord.rejected_count_sql, 'of': '1'}, baseline={'count': none},
    parameters={'valid': accord.relation_argument('rejected_share', 'valid', valid)},
    limits=[allowed], limit_text='max_rejected ' ~ allowed.text,
    wording='{measured} of {baseline} rows were rejected'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}


{% macro rejected_count_sql(rule, value) -%}
  count({{ value }}) - (select count(*) from {{ accord.rows_sql(rule.parameters.valid) }})
{%- endmacro %}
