{# Checking: runs the queries for rules, in as few passes as can be, and has each measurement judged. #}

{# The results of all the rules. Those that can share a pass over the rows do. #}
{% macro check_rules(rules, scope) %}
  {% if not rules %}
    {{ return([]) }}
  {% endif %}
  {% set settings = scope.node.config %}
  {# A model that this run has just built under dbt's model contract can lack no column. #}
  {% set is_whole = flags.WHICH == 'build' and settings.get('materialized') in ('table', 'view')
    and (settings.get('contract') or {}).get('enforced') and scope.node.unique_id in selected_resources %}
  {% set present = none if is_whole else accord.column_names(scope.rows) | map('lower') | list %}
  {% set counts_first = settings.get('materialized') == 'view' or accord.dialect('cheap_distinct') %}
  {% set prunes = accord.dialect('prunes_by_filter') %}

  {% set results, passes = [], {} %}
  {% for rule in rules %}
    {% set part = rule['part']['condition'] if rule['part'] else none %}
    {% set missing = [] if present is none else rule['needs'] | map('lower') | reject('in', present) | list %}
    {% set idle = accord.without_its_column(rule, present) if rule['if_present'] and present is not none %}
    {% if idle %}
      {% do results.append(idle) %}
    {% elif missing %}
      {% set measurement = accord.measurement(problem='column ' ~ missing | join(', ') ~ ' is missing') %}
      {% do results.append(accord.judge(rule, measurement, true)) %}
    {% elif ('query' not in rule['measured'] and not rule['group_by'])
        or (counts_first and rule.quick_count and not rule.limits and not part) %}
      {% set filter = rule['filter'] if prunes else none %}
      {% do passes.setdefault(filter ~ ' ' ~ part, {'filter': filter, 'part': part, 'rules': []}).rules.append(rule) %}
    {% else %}
      {% do results.extend(accord.check_alone(rule, scope)) %}
    {% endif %}
  {% endfor %}
  {% for shared in passes.values() %}
    {% set own_scope = accord.scope(scope.node, scope.relation, shared.filter, shared.part) %}
    {% do results.extend(accord.check_together(shared.rules, own_scope)) %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# The result of a rule whose optional column the relation lacks, or none. `present` is in lower case. #}
{% macro without_its_column(rule, present) %}
  {% for name in rule.if_present if accord.text_argument(rule.check, 'if_present', name) | lower not in present %}
    {{ return(accord.result(
      rule.name, rule.check, 'pass', 'the optional column ' ~ name ~ ' is not there',
      severity=rule.severity, breached=false, failures=0, limits=rule.limit_text
    )) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# One pass. A `quick_count` in it shows whether its rule needs a pass of its own, which for a view is costly. #}
{% macro check_together(rules, scope) %}
  {% set results, measures = [], [] %}
  {% for rule in rules %}
    {% set is_quick = 'query' in rule['measured'] %}
    {% do measures.append(
      [accord.aggregate_sql(rule, scope, rule.quick_count)] if is_quick else accord.measures(rule, scope)
    ) %}
  {% endfor %}
  {% for start, end in accord.statement_runs(measures, accord.most_columns()) %}
    {% set together = rules[start:end] %}
    {% set query = accord.judging_sql(together, accord.measuring_sql(measures[start:end], scope.rows)) %}
    {% for result in accord.judge_row(together, run_query(query).rows[0]) %}
      {% set rule = together[loop.index0] %}
      {% if rule['judged_by'] %}
        {% do results.extend(rule.judged_by(rule, scope, [[0, result.measured]])) %}
      {% elif result['breached'] and 'query' in rule.measured %}
        {% do results.extend(accord.check_alone(rule, scope)) %}
      {% else %}
        {% do results.append(result) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# The results of one rule, from a pass over only the rows that it is about. #}
{% macro check_alone(rule, scope) %}
  {% set own_scope = accord.scope(scope.node, scope.relation, rule.filter, rule.part and rule.part.condition) %}
  {% if rule.group_by %}
    {{ return(accord.check_groups(rule, own_scope)) }}
  {% elif rule.judged_by and 'query' in rule.measured %}
    {{ return(rule.judged_by(rule, own_scope, run_query(accord.checking_sql(rule, own_scope)).rows)) }}
  {% elif rule.judged_by %}
    {{ return(accord.check_together([rule], own_scope)) }}
  {% endif %}
  {{ return(accord.judge_query(rule, accord.checking_sql(rule, own_scope))) }}
{% endmacro %}


{# The query that decides one rule. The scope has the rule's own filter. #}
{% macro checking_sql(rule, scope) %}
  {% if rule.names_problems %}
    {{ return(accord.offenders_sql(rule, scope)) }}
  {% elif rule.judged_by and 'query' in rule.measured %}
    {{ return(rule.measured.query(rule, scope)) }}
  {% endif %}
  {% set rows = none if 'query' in rule.measured else scope.rows %}
  {{ return(accord.judging_sql([rule], accord.measuring_sql([accord.measures(rule, scope)], rows, rule.group_by))) }}
{% endmacro %}


{# Runs a query from `checking_sql`. #}
{% macro judge_query(rule, query) %}
  {% set table = run_query(query) %}
  {% if rule.names_problems %}
    {% set problems = table.rows | map('list') | map('last') | list %}
    {{ return([accord.judge(rule, accord.measurement(problems | length, problem=problems | join('; ')))]) }}
  {% endif %}
  {{ return(accord.judge_row([rule], table.rows[0])) }}
{% endmacro %}


{# A result for each rule, from a row of `judging_sql`. One that has `judged_by` gets only its measurement. #}
{% macro judge_row(rules, row, group=none) %}
  {% set unread = row | list | reverse | list %}
  {% set results = [] %}
  {% for rule in rules %}
    {% if rule['limits'] %}
      {% set measured, baseline, breached = unread.pop(), unread.pop(), unread.pop() %}
      {% do results.append(accord.judge(rule, accord.measurement(measured, baseline, group), breached == 1)) %}
    {% elif rule['judged_by'] %}
      {% do results.append(accord.measurement(unread.pop())) %}
    {% else %}
      {% do results.append(accord.judge(rule, accord.measurement(unread.pop()))) %}
    {% endif %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{#
  Splits the parts of a statement into (start, end) runs. A part is a list of SQL values, and several take
  one more column for their verdict. BigQuery and Trino take a million characters, dbt's own included.
#}
{% macro statement_runs(parts, most_columns=none) %}
  {% set runs = [] %}
  {% set run = namespace(start=0, length=0, width=0) %}
  {% for part in parts %}
    {% set run.length = run.length + part | join | length + 100 * part | length %}
    {% set run.width = run.width + (1 if part | length == 1 else part | length + 1) %}
    {% if loop.last or run.length > 400000 or (most_columns and run.width + 10 > most_columns) %}
      {% do runs.append([run.start, loop.index]) %}
      {% set run.start = loop.index %}
      {% set run.length = 0 %}
      {% set run.width = 0 %}
    {% endif %}
  {% endfor %}
  {{ return(runs) }}
{% endmacro %}
