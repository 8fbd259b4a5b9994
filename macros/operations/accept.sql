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

  {% set named = [] %}
  {% for resource in accord.described_resources() if contract in resource.names %}
    {% do named.append(resource) %}
  {% else %}
    {% do accord.refuse('accept', 'no contract or dbt resource is called ' ~ contract
      ~ '. Has `accord generate` been run?') %}
  {% endfor %}

  {% set table = accord.own_table('accord_history') %}
  {% set history = accord.stored_rows(table) %}
  {% set rows, sentences = [], [] %}
  {% for resource in (named | selectattr('label', 'eq', contract) | list or named) if history %}
    {% set latest_counts %}
      select series, max(measured) as counted, max(checked_at) as checked, min(rule_id) as rule_name,
        {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key
      from (
        select series, measured, checked_at, rule_id, group_key,
          rank() over (partition by series order by written_at desc) as recency
        from {{ history }} history
        where node_id = {{ accord.text_literal(resource.node_id) }}
          and relation_name = {{ accord.text_literal(resource.relation_name) }}
          and series is not null
      ) accord_counts
      where recency = 1
      group by series, group_key
      order by series, group_key
    {% endset %}
    {% for row in run_query(latest_counts).rows %}
      {% set series, count, checked_at, rule_id, key = row | list %}
      {% set count, group = accord.number_text(count), key[1:] %}
      {% set message = 'accepted ' ~ count ~ ' rows as the baseline' ~ (' of ' ~ group if group else '') %}
      {% set result = accord.result(
        rule_id, 'row_count_delta', 'accepted', message, breached=false, measured=count, series=series, group_key=group
      ) %}
      {% do rows.extend(accord.history_rows(resource, [result], accord.parse_moment(checked_at, 'UTC'))) %}
      {% do sentences.append(resource.label ~ ' (' ~ rule_id ~ '): ' ~ message ~ '.') %}
    {% endfor %}
  {% endfor %}
  {% if not rows %}
    {% do accord.refuse('accept', 'no row count of ' ~ contract ~ ' is recorded in ' ~ table.relation
      ~ '. Run `dbt build` on this target first, with a row_count_delta rule whose baseline comes from history.') %}
  {% endif %}

  {% do accord.append_rows(table, rows) %}
  {% for sentence in sentences %}
    {# One line each, since `accord accept` reads them. #}
    {% do print('accord: ' ~ modules.re.sub('[\\r\\n]', ' ', sentence)) %}
  {% endfor %}
{% endmacro %}
