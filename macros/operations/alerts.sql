{# What `accord notify` has delivered, kept in the warehouse so that any machine can run it next. #}

{% macro record_alerts(alerts) %}
  {% set rows = [] %}
  {% for alert in alerts %}
    {% do rows.append({
      'format_version': accord.history_format(), 'written_at': accord.real_now(),
      'subject': alert.subject, 'destination': alert.destination, 'state': alert.state,
    }) %}
  {% endfor %}
  {% set columns = {'format_version': 'whole', 'written_at': 'moment', 'subject': 'text', 'destination': 'text', 'state': 'text'} %}
  {% do accord.append_rows(accord.history_relation(name='accord_alerts'), columns, rows) %}
{% endmacro %}


{% macro latest_alerts_sql(alerts) %}
  select subject, destination, state
  from (
    select subject, destination, state, row_number() over (partition by subject, destination order by written_at desc) as recency
    from {{ alerts }}
    where format_version = {{ accord.history_format() }}
  ) accord_alerts
  where recency = 1
{% endmacro %}
