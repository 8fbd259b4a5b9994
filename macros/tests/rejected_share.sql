{#
  Fails if quarantine has set too many rows aside.

  valid  the model of the rows that quarantine kept, as ref(...)
  max    how many rows may be rejected: a number or a percentage of the rows

  If the entry has `rows_from`, which names the model of the rejected rows, the test counts that model and does not read
  the unfiltered relation again.
#}
{% test rejected_share(model, valid=none, max=none) %}
  {% do accord.refuse_unknown('rejected_share', kwargs) if kwargs %}
  {% set allowed = accord.amount_argument('rejected_share', 'max', max) %}
  {% set rows = accord.rows_sql(accord.relation_argument('rejected_share', 'valid', valid)) %}
  {% set kept, reads_rejected = '(select count(*) from ' ~ rows ~ ')', 'rows_from' in kwargs %}
  {% set rule = accord.rule(
    model, 'rejected_share',
    measured={'count': none} if reads_rejected else {'aggregate': 'count({}) - ' ~ kept, 'of': '1'},
    baseline={'number': 'count(*) + ' ~ kept} if reads_rejected else {'count': none},
    limits=[allowed], limit_text='max_rejected ' ~ allowed.text,
    wording='{measured} of {baseline} rows were rejected'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
