{#
  For `accord status`, `notify` and `report`. The warehouse aggregates, and only summaries come back. With `days`, it
  also returns that many days of values for the catalog's charts.
#}
{% macro read_history(days=0) %}
  {% if dbt_version.startswith('1.') and 'operation.accord.accord-on-run-end-0' not in graph.nodes %}
    {% do accord.refuse('read_history', "dbt_project.yml disables Accord's on-run-end hook, so the history misses"
      ~ ' each run. Under `models`, set `accord: {+enabled: true}`.') %}
  {% endif %}
  {% set relations, datasets = {}, {} %}
  {% for node in graph.nodes.values() | list + graph.sources.values() | list
      if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
    {% set resource = accord.describe_node(node) %}
    {% do relations.update({resource.node_id: resource.relation_name}) %}
    {% set parts = [node.get('database'), node.get('schema'), node.get('alias') or node.name] %}
    {% do datasets.update({resource.node_id: parts | select | join('.')}) %}
  {% endfor %}
  {# Runs are read for 60 days, since a gap in the last 30 days is judged against the 30 days before it. #}
  {% set now, ago = accord.utc_now(), {} %}
  {% for span, length in (('day', 1), ('runs', [days, 60] | max), ('chart', days)) %}
    {% do ago.update({span: accord.moment_literal(now - length * 86400000000)}) %}
  {% endfor %}
  {% set server = {'type': adapter.type()} %}
  {% for key in ('host', 'port', 'account', 'path') if target.get(key) %}
    {% do server.update({key: target[key] | string}) %}
  {% endfor %}
  {% do accord.answer({
    'kind': 'context', 'now': accord.moment_text(now), 'relations': relations, 'datasets': datasets, 'server': server,
    'target': target.name,
  }) %}

  {% set table = accord.own_table('accord_history') %}
  {% set history = accord.stored_rows(table) %}
  {% if history %}
    {# Results are ordered by when their rows were seen, so `observed_at` stands in for `written_at`. #}
    {% set results %}
      (
        select {{ table.columns | list | reject('eq', 'written_at') | join(', ') }},
          coalesce(observed_at, written_at) as written_at
        from {{ history }} history
        where group_key is null and status <> 'accepted'
      )
    {% endset %}
    {% set accepted %}
      select distinct node_id, relation_name, written_at from {{ history }} history where status = 'accepted'
    {% endset %}
    {% set unended = accord.unended_runs_sql(history) %}
    {% for kind, query in dict(accord.summary_queries(results, ago), accepted=accepted, unended=unended).items() %}
      {% do accord.answer_rows(kind, query) if days or kind != 'points' %}
    {% endfor %}
  {% endif %}

  {% for name, key in (('alerts', 'subject, destination'), ('mutes', 'rule_id')) %}
    {% set stored = accord.stored_rows(accord.own_table('accord_' ~ name)) %}
    {% set latest %}
      {#- Not `row_number`: DuckDB 1.5.1, which dbt v2 has, then mixes up the columns. #}
      select *
      from (
        select stored.*,
          rank() over (partition by node_id, relation_name, {{ key }} order by written_at desc) as recency
        from {{ stored }} stored
      ) accord_latest
      where recency = 1
      order by written_at
    {% endset %}
    {% do accord.answer_rows(name, latest) if stored %}
  {% endfor %}
{% endmacro %}


{#
  Sends a query's rows to the command, each value as text or null. Jinja is slow, so a whole column is converted at once
  where possible.
#}
{% macro answer_rows(kind, sql) %}
  {% set table = run_query(sql) %}
  {% for batch in table.rows | map('list') | batch(2000) %}
    {% set columns = [] %}
    {% for values in zip(*batch) %}
      {% set given, texts = values | reject('none') | list, [] %}
      {% if not given or given[0] is string %}
        {% do texts.extend(values) %}
      {% elif given | length == values | length %}
        {% do texts.extend(values | map('string') | list) %}
      {% else %}
        {% for value in values %}
          {% do texts.append(none if value is none else value | string) %}
        {% endfor %}
      {% endif %}
      {% do columns.append(texts) %}
    {% endfor %}
    {% set rows = zip(*columns) | map('list') | list %}
    {% do accord.answer({'kind': kind, 'columns': table.column_names | map('lower') | list, 'rows': rows}) %}
  {% endfor %}
{% endmacro %}
