{#
  Takes what a contract's rules last measured as their new baselines.

    dbt run-operation accord.accept --args '{contract: orders}'

  `contract` is a contract's name or, for hand-written tests, a resource's. Add `.v2` for one model version.
#}
{% macro accept(contract=none) %}
  {% set table = accord.own_table('accord_history') %}
  {% if contract is not string %}
    {% do accord.refuse('accept', "name the contract: --args '{contract: NAME}'.") %}
  {% elif not table.is_on %}
    {% do accord.refuse('accept', 'the var `accord_history` is false, so no baseline can be written.') %}
  {% endif %}

  {% set named = [] %}
  {% for node in graph.nodes.values() | list + graph.sources.values() | list
      if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
    {% set resource = accord.describe_node(node) %}
    {% do named.append(resource) if contract in resource.names %}
  {% endfor %}
  {% if not named %}
    {% do accord.refuse('accept', 'no contract or dbt resource is called ' ~ contract
      ~ '. Has `accord generate` been run?') %}
  {% endif %}

  {% set history = accord.stored_rows(table) %}
  {% set rows, sentences, unfit = [], [], [] %}
  {% for resource in (named | selectattr('label', 'eq', contract) | list or named) if history %}
    {# A result has no series if it has no value to accept. Row counts and groups may be shared by several rules. #}
    {% set latest_counts %}
      select series, max(measured) as counted, max(checked_at) as checked, min(rule_id) as rule_name,
        max(case when breached then 1 else 0 end) as is_breached,
        {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key,
        min(check_name) as rule_check, min(reason) as reason
      from (
        select series, measured, checked_at, rule_id, group_key, breached, check_name, reason,
          rank() over (partition by rule_id order by written_at desc) as rule_recency,
          rank() over (partition by series order by written_at desc) as series_recency
        from {{ history }} history
        where node_id = {{ accord.text_literal(resource.node_id) }}
          and relation_name = {{ accord.text_literal(resource.relation_name) }}
          and status in ('pass', 'warn', 'fail')
      ) accord_counts
      where case when series like 'row_count%' then series_recency else rule_recency end = 1
        and (series is not null or check_name = 'drift')
      group by series, group_key
      order by series, group_key
    {% endset %}
    {% set latest, breached = run_query(latest_counts).rows | map('list') | list, [] %}
    {% for row in latest if row[4] == 1 %}
      {% do breached.append(row[0]) %}
      {% do unfit.append(row[3]) if not row[0] and row[5] == '=' %}
    {% endfor %}
    {% for series, number, checked_at, rule_id, _, key, check, reason in latest if series %}
      {% set number, group, kind = accord.number_text(number), key[1:], series.partition(':')[0] %}
      {% set message = {
        'row_count': 'accepted ' ~ number ~ ' rows as the baseline' ~ (' of ' ~ group if group else ''),
        'groups': 'accepted its present groups',
        'period_rows': 'accepted that its periods have no rows',
        'drift_periods': 'accepted its last period as the new normal',
      }.get(kind, 'accepted its last run as the new normal') %}
      {# Accepting discards a drift rule's past. So if some rule is breached, a drift rule that passes is left alone. #}
      {% set is_spared = check == 'drift' and breached and series not in breached %}
      {% if not is_spared and not (group and reason == 'group-gone') %}
        {% set result = accord.result(
          {'name': rule_id, 'check': check}, 'accepted', message,
          status='accepted', breached=false, measured=number, series=series, group_key=group
        ) %}
        {% do rows.extend(accord.history_rows(resource, [result], accord.parse_moment(checked_at, 'UTC'))) %}
        {% set sentence = resource.label ~ ' (' ~ rule_id ~ '): ' ~ message ~ '.' %}
        {% do sentences.append(sentence) if kind == 'row_count' or not group %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% if unfit and not rows %}
    {% do accord.refuse('accept', unfit[0] ~ ' has no value that could be a baseline. Mend the data or the rule.') %}
  {% elif not rows %}
    {% do accord.refuse('accept', 'no row count of ' ~ contract ~ ' is recorded in ' ~ table.relation
      ~ '. Run `dbt build` on this target first, with a drift rule, or a row_count_delta whose baseline'
      ~ ' comes from history.') %}
  {% endif %}

  {% do accord.append_rows(table, rows) %}
  {% for sentence in sentences %}
    {# Each sentence is one line, since `accord accept` reads the output line by line. #}
    {% do print('accord: ' ~ modules.re.sub('[\\r\\n]', ' ', sentence)) %}
  {% endfor %}
{% endmacro %}
