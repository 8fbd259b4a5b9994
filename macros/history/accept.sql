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
  {% set records = [] %}
  {% for node in (named | selectattr('label', 'eq', contract) | list or named) if accord.relation_exists(history) %}
    {% for row in run_query(accord.latest_counts_sql(history, node)).rows %}
      {% set count = accord.number_text(row[1]) %}
      {% do records.append(dict(
        node, check_name='row_count_delta', status='accepted', breached=false, series=row[0], measured=count,
        checked_at=accord.parse_moment(row[2], 'UTC'), rule_id=row[3], message='accepted ' ~ count ~ ' rows as the baseline',
      )) %}
    {% endfor %}
  {% endfor %}
  {% if not records %}
    {% do accord.refuse('accept', 'no row count of ' ~ contract ~ ' is recorded in ' ~ history
      ~ '. Run `dbt build` on this target first, with a row_count_delta rule whose baseline comes from history.') %}
  {% endif %}

  {% do accord.append_history(records) %}
  {% for record in records %}
    {% do print('accord: ' ~ record.label ~ ' (' ~ record.rule_id ~ '): ' ~ record.message ~ '.') %}
  {% endfor %}
{% endmacro %}


{% macro latest_counts_sql(history, node) %}
  select series, measured, checked_at, rule_id
  from (
    select series, measured, checked_at, rule_id,
      row_number() over (partition by series order by written_at desc, rule_id) as recency
    from {{ history }}
    where {{ accord.history_of(node) }} and series is not null
  ) accord_counts
  where recency = 1
  order by series
{% endmacro %}
