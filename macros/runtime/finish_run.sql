{# The on-run-end hook. One thread writes all results, so tests never race to create the history. #}
{% macro finish_run(results) %}
  {% if not accord.is_checking() or not results %}
    {{ return('') }}
  {% endif %}

  {% set subjects = {} %}
  {% set by_subject = {} %}
  {% for result in results if result.node.resource_type in ('test', 'model', 'seed', 'snapshot') %}
    {% set is_test = result.node.resource_type == 'test' %}
    {% set id = (result.node.attached_node or accord.tested_node(graph.nodes[result.node.unique_id]).get('unique_id'))
      if is_test and result.node.test_metadata is defined else result.node.unique_id %}
    {% if id and id not in subjects %}
      {% do subjects.update({id: accord.describe_node(graph.nodes.get(id) or graph.sources[id])}) %}
    {% endif %}
    {% if id and (subjects[id].contract or is_test and result.node.test_metadata is defined and result.node.test_metadata.namespace == 'accord') %}
      {% set found = accord.test_records(result, subjects[id]) if is_test else accord.build_records(result) %}
      {% do by_subject.setdefault(id, []).extend(found) %}
    {% endif %}
  {% endfor %}

  {% set batches = [] %}
  {% for id, records in by_subject.items() if records %}
    {# Without a contract, only baselines and monitored rules are worth a table in the user's warehouse. #}
    {% set is_kept = subjects[id].contract or records | selectattr('series') | list or records | selectattr('severity', 'eq', 'monitor') | list %}
    {% do batches.extend([[subjects[id], records]] if is_kept else []) %}
    {% for record in records if (record.breached or record.is_news) and 'group_key' not in record and not record.is_quiet %}
      {% do log('accord: ' ~ accord.sentence(subjects[id], record), info=true) %}
    {% endfor %}
  {% endfor %}
  {% if batches and accord.history_is_on() and not accord.partial_build() %}
    {% do accord.append_history(batches) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# What a person needs to know about one record. #}
{% macro sentence(about, record) %}
  {% set accept = 'accord accept ' ~ about.label if about.contract else "dbt run-operation accord.accept --args '{contract: " ~ about.label ~ "}'" %}
  {{ return(record.status | upper ~ ' ' ~ about.label ~ ' (' ~ record.rule_id ~ (', ' ~ record.place if record.place else '') ~ '): '
    ~ record.message ~ '. Limit: ' ~ record.limits ~ '.'
    ~ (' The rule only monitors.' if record.breached and record.severity == 'monitor' else '')
    ~ (' If the new count is right, run: ' ~ accept if record.can_accept and record.status != 'pass' else '')) }}
{% endmacro %}
