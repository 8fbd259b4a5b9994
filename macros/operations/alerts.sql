{# What `accord notify` has delivered and what is muted, kept in the warehouse so that any machine can run it next. #}

{% macro record_alerts(alerts) %}
  {% if alerts %}
    {% do accord.append_rows(accord.own_table('accord_alerts'), alerts) %}
  {% endif %}
{% endmacro %}


{% macro record_mutes(mutes) %}
  {% do accord.append_rows(accord.own_table('accord_mutes'), mutes) %}
{% endmacro %}
