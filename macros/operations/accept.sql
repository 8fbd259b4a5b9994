{#
  Takes the latest recorded row counts of a contract as its new baselines.

    dbt run-operation accord.accept --args '{contract: orders}'

  `contract` is a contract's name or, for hand-written tests, a resource's. Add `.v2` for one model version.
#}
{% macro accept(contract=none) %}
  {% if contract is not string %}
    {% do accord.refuse('accept', "name the contract: --args '{contract: NAME}'.") %}
  {% elif not accord.history_is_on() %}
    {% do accord.refuse('accept', 'the var `accord_history` is false, so no baseline can be written.') %}
  {% endif %}

  {% set nodes = [] %}
  {% for node in graph.nodes.values() | list + graph.sources.values() | list
      if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
    {% do nodes.append(accord.describe_node(node)) %}
  {% endfor %}
  {% set named = [] %}
  {% for node in nodes if contract in node.names %}
    {% do named.append(node) %}
  {% endfor %}
  {% if not named %}
    {% do accord.refuse('accept', 'no contract or dbt resource is called ' ~ contract ~ '. Has `accord generate` been run?') %}
  {% endif %}

  {% set history = accord.history_relation() %}
  {% set batches = [] %}
  {% for node in (named | selectattr('label', 'eq', contract) | list or named) if accord.relation_exists(history) %}
    {% set records = [] %}
    {% for row in run_query(accord.latest_counts_sql(history, node)).rows %}
      {% set count, group = accord.number_text(row[1]), row[4][1:] %}
      {% do records.append({
        'check_name': 'row_count_delta', 'status': 'accepted', 'breached': false, 'series': row[0], 'measured': count,
        'checked_at': accord.parse_moment(row[2], 'UTC'), 'rule_id': row[3], 'group_key': group,
        'message': 'accepted ' ~ count ~ ' rows as the baseline' ~ (' of ' ~ group if group else ''),
      }) %}
    {% endfor %}
    {% do batches.extend([[node, records]] if records else []) %}
  {% endfor %}
  {% if not batches %}
    {% do accord.refuse('accept', 'no row count of ' ~ contract ~ ' is recorded in ' ~ history
      ~ '. Run `dbt build` on this target first, with a row_count_delta rule whose baseline comes from history.') %}
  {% endif %}

  {% do accord.append_history(batches) %}
  {% for node, records in batches %}
    {% for record in records %}
      {% do print('accord: ' ~ node.label ~ ' (' ~ record.rule_id ~ '): ' ~ record.message ~ '.') %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{% macro latest_counts_sql(history, node) %}
  select series, max(measured) as counted, max(checked_at) as checked, min(rule_id) as rule_name,
    {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key
  from (
    select series, measured, checked_at, rule_id, group_key,
      rank() over (partition by series order by written_at desc) as recency
    from {{ history }}
    where {{ accord.history_of(node) }} and series is not null
  ) accord_counts
  where recency = 1
  group by series, group_key
  order by series, group_key
{% endmacro %}
