{#
  Fails if quarantine has set too many rows aside.

  valid  the model of the rows that it kept, as ref(...)
  max    how many may be missing from that: a number or a percentage of the rows
#}
{% test rejected_share(model, valid=none, max=none) %}
  {% do accord.refuse_unknown('rejected_share', kwargs) if kwargs %}
  {% set allowed = accord.amount_argument('rejected_share', 'max', max) %}
  {% set kept = accord.rows_sql(accord.relation_argument('rejected_share', 'valid', valid)) %}
  {% set rule = accord.rule(
    model, 'rejected_share',
    measured={'aggregate': 'count({}) - (select count(*) from ' ~ kept ~ ')', 'of': '1'}, baseline={'count': none},
    limits=[allowed], limit_text='max_rejected ' ~ allowed.text,
    wording='{measured} of {baseline} rows were rejected'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
