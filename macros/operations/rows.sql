{#
  For `accord rows`: answers with each listed rule's result, its query and the rows that offend.

  entries      the rules, which all have the same `rows_from`, if any
  query        the model's SQL, if its rows are to be checked and not its relation's
  listings     by rule, in lower case: the columns whose values are `masked`, and the `key` that orders the rows
  stated       the contract's columns, in lower case
  only_broken  true to leave out the rules that hold
  only_sql     true to read no rows
#}
{% macro offending_rows(node_id, entries, query, limit, listings, stated, only_broken, only_sql) %}
  {% set node = graph.nodes.get(node_id) or graph.sources[node_id] %}
  {% set relation = accord.rows_after_build(node, query) if query else accord.relation_of(node) %}
  {% if relation is none %}
    {% do accord.refuse('rows', node.name ~ ' is not built. Run `dbt build` first.') %}
  {% elif entries[0]['rows_from'] %}
    {% set relation = accord.relation_called(entries[0].rows_from, {'node': node}) %}
  {% endif %}
  {% set all_rows = accord.scope(node, relation) %}
  {% set entries = entries | rejectattr('test', 'eq', 'stored_table') if query else entries %}
  {% set rules = accord.listed_rules(accord.in_this_run(entries), all_rows) %}

  {% set results = {} %}
  {% for result in ([] if only_sql and not only_broken else accord.check_rules(rules, all_rows)) %}
    {% do results.setdefault(result.rule_id, []).append(result) %}
  {% endfor %}
  {% for rule in rules %}
    {% set result, groups = (results.get(rule.name) or [{}])[0], results.get(rule.name, [])[1:] %}
    {% if result.get('breached') or not only_broken %}
      {% set scope = accord.scope(node, relation, rule.filter) %}
      {% set sql = accord.whole_offenders_sql(rule, scope) if rule.counts_offenders
        else accord.checking_sql(rule, scope) %}
      {% set found = {'columns': ['group', 'problem'], 'rows': []} %}
      {% for group in groups if group.breached %}
        {% do found.rows.append([['text', group.group_key], ['text', group.message]]) if loop.index <= limit %}
      {% endfor %}
      {% if rule.counts_offenders and not only_sql and result.measured not in (none, '0') %}
        {% set found = accord.first_rows(sql, limit, listings[rule.name].masked, stated, listings[rule.name].key) %}
      {% endif %}
      {% do accord.answer(dict(
        found, name=rule.name, sql=sql | string, counts_rows=rule.counts_offenders, status=result.get('status'),
        message=result.get('message'), limit=result.get('limits'), measured=result.get('measured'),
        baseline=result.get('baseline')
      )) %}
    {% endif %}
  {% endfor %}
  {# A final empty answer marks the end. Without it, lost output would look as if no rule were breached. #}
  {% do accord.answer(none) %}
{% endmacro %}


{# The query's rows and, if the model only appends, the stored ones too, since a new key may repeat an old one. #}
{% macro rows_after_build(node, query) %}
  {% set new = '(\n' ~ query ~ '\n) accord_candidate' %}
  {% set strategy = node.config.get('incremental_strategy') or 'default' %}
  {% set appends = strategy == 'append'
    or (strategy in ('default', 'merge', 'delete+insert') and not node.config.get('unique_key')) %}
  {% set stored = accord.relation_of(node) if node.config.materialized == 'incremental' and appends else none %}
  {% set names = [] if stored is none else accord.column_names(new) %}
  {% if not names or names | reject('in', accord.column_names(accord.rows_sql(stored))) | list %}
    {{ return(new) }}
  {% endif %}
  {% set columns = [] %}
  {% for name in names %}
    {% do columns.append(adapter.quote(name)) %}
  {% endfor %}
  {% set both -%}
    (
      select {{ columns | join(', ') }} from {{ new }}
      union all
      select {{ columns | join(', ') }} from {{ accord.rows_sql(stored) }}
    ) accord_candidate
  {%- endset %}
  {{ return(both) }}
{% endmacro %}


{# Like `offenders_sql`, but for `unique_key` it gives every row of a repeated key, and not the key once. #}
{% macro whole_offenders_sql(rule, scope) -%}
  {%- if rule.check == 'unique_key' -%}
    select accord_rows.*
    from {{ scope.rows }}
    join ({{ accord.offenders_sql(rule, scope) }}) accord_repeated
    {%- for column in rule.parameters.key %}
      {%- set name = column.rpartition('.')[2] if column[-1] not in '"`' else column %}
      {{ 'on' if loop.first else 'and' }} accord_repeated.{{ name }} = accord_rows.{{ column }}
    {%- endfor -%}
  {%- else -%}
    {{ accord.offenders_sql(rule, scope) }}
  {%- endif -%}
{%- endmacro %}


{#
  The first offending rows, each value as [kind, text] or none. A sensitive value is never selected, so it reaches no
  log.
#}
{% macro first_rows(sql, limit, masked, stated, key) %}
  {% set rows = '(' ~ sql ~ ') accord_offenders' %}
  {% set names = accord.column_names(rows) %}
  {# If a sensitive column is missing, it may have been renamed. Columns outside the contract are then withheld too. #}
  {% set is_renamed = masked | reject('in', names | map('lower') | list) | list %}
  {% set query %}
    select
      {%- for name in names %}
      {%- if name | lower in masked or (is_renamed and name | lower not in stated) %}
      case when {{ adapter.quote(name) }} is not null then {{ accord.as_text("'(masked)'") }} end
      {%- else %}
      {{ adapter.quote(name) }}
      {%- endif %} as value_{{ loop.index }}{{ ',' if not loop.last }}
      {%- endfor %}
    from {{ rows }}
    {%- for name in names if name | lower in key %}
    {{ 'order by' if loop.first else ',' }} {{ adapter.quote(name) }}
    {%- endfor %}
    limit {{ limit }}
  {% endset %}
  {% set found = [] %}
  {% for row in run_query(query).rows %}
    {% set cells = [] %}
    {% for value in row %}
      {% set kind = 'boolean' if value is boolean else 'number' if value is number else 'text' %}
      {% do cells.append(none if value is none else [kind, value | string]) %}
    {% endfor %}
    {% do found.append(cells) %}
  {% endfor %}
  {{ return({'columns': names, 'rows': found}) }}
{% endmacro %}
