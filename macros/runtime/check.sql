{# Checking: runs the queries for rules, in as few scans as possible, and has each measurement judged. #}

{#
  Checks the rules and returns their results. Rules share one scan where they can. A rule that means nothing under
  --empty or --sample is left out of such a build.
#}
{% macro check_rules(rules, scope, has_columns=false) %}
  {% if not rules %}
    {{ return([]) }}
  {% endif %}
  {% set dialect = accord.dialect() %}
  {% set present = none if has_columns else accord.column_names(scope.rows) | map('lower') | list %}
  {% set counts_first = scope.node.config.get('materialized') == 'view' or dialect.cheap_distinct %}

  {% set results, passes, partial = [], {}, accord.partial_build() %}
  {% for rule in rules if not partial or partial not in rule.idle_under %}
    {% set part = (rule['part']['condition'] or rule['part']['relation'] or none) if rule['part'] else none %}
    {% set unchecked = none if has_columns else accord.without_its_column(rule, scope, present) %}
    {% if unchecked %}
      {% do results.append(unchecked) %}
    {% elif ('query' not in rule['measured'] and not rule['group_by'])
        or (counts_first and rule.quick_count and not rule.limits and not part) %}
      {% set filter = rule['filter'] if dialect['prunes_by_filter'] or rule['needs_all_rows'] else none %}
      {% set key = filter ~ ' ' ~ part %}
      {% do passes.update({key: {'filter': filter, 'part': rule['part'], 'rules': []}}) if key not in passes %}
      {% do passes[key]['rules'].append(rule) %}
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


{#
  The result for a rule whose column is missing or can't be read safely, or none if the rule can be checked. `present`
  lists the relation's columns in lower case.
#}
{% macro without_its_column(rule, scope, present) %}
  {% set entry, missing = rule['entry'], [] %}
  {% for name in entry['if_present'] or []
      if accord.text_argument(rule.check, 'if_present', name) | lower not in present %}
    {{ return(accord.result(
      rule, 'optional-column-absent', 'the optional column ' ~ name ~ ' is not there', breached=false, failures=0
    )) }}
  {% endfor %}
  {% for given in entry['never_text'] or [] %}
    {% set name = accord.text_argument(rule.check, 'never_text', given) %}
    {% set type = (accord.stored_types(scope.relation, scope.key).get(name | lower) or {}).get('type') %}
    {% if type and accord.whole_match(accord.type_patterns()['string'], type) %}
      {% set message = 'the sensitive column ' ~ name ~ ' is stored as text, so it was not read' %}
      {{ return(accord.result(rule, 'schema-differs', message, breached=true, failures=1, is_news=true)) }}
    {% endif %}
  {% endfor %}
  {% for given in (entry['needs'] or [entry['column_name']] if rule['is_listed'] else []) if given %}
    {% set name = given if given is string else accord.text_argument(rule.check, 'needs', given) %}
    {% do missing.append(name.strip('"`')) if name | lower not in present and name.strip('"`') | lower not in present %}
  {% endfor %}
  {{ return(accord.result(
    rule, 'missing-column', 'column ' ~ missing | join(', ') ~ ' is missing', breached=true, failures=1, is_news=true
  ) if missing else none) }}
{% endmacro %}


{#
  Checks several rules in one scan. A rule such as unique_key adds only its `quick_count` to the scan, and runs its own
  query, which is costly on a view, only if that count is not 0.
#}
{% macro check_together(rules, scope) %}
  {% set results, measures = [], [] %}
  {% for rule in rules %}
    {% if rule['violation'] and not rule['limits'] and rule['filter'] == scope['filter'] %}
      {# This repeats `measures` for the commonest kind of rule, because each call of a macro takes time. #}
      {% do measures.append(['count(case when ' ~ rule['violation'] ~ ' then 1 end)']) %}
    {% elif 'query' in rule['measured'] %}
      {% do measures.append([accord.aggregate_sql(rule, scope, rule.quick_count)]) %}
    {% else %}
      {% do measures.append(accord.measures(rule, scope)) %}
    {% endif %}
  {% endfor %}
  {% for start, end in accord.statement_runs(measures, accord.dialect().most_columns) %}
    {% set together = rules[start:end] %}
    {% set query = accord.measuring_sql(measures[start:end], scope.rows) %}
    {% set query = accord.judging_sql(together, query) if together | selectattr('limits') | list else query %}
    {% for result in accord.judge_row(together, run_query(query).rows[0]) %}
      {% set rule = together[loop.index0] %}
      {% if rule['judged_by'] %}
        {% do results.extend(rule.judged_by(rule, scope, [[0, result.measured]])) %}
      {% elif result['breached'] and 'query' in rule.measured %}
        {% do results.extend(accord.check_alone(rule, scope)) %}
      {% elif rule['second_look'] %}
        {% do results.extend(rule.second_look(rule, scope, result) or [result]) %}
      {% else %}
        {% do results.append(result) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# The results of one rule, from a query of its own that reads only the rows that its filter selects. #}
{% macro check_alone(rule, scope) %}
  {% set own_scope = accord.scope(scope.node, scope.relation, rule.filter, rule.part) %}
  {% if rule.judged_by and 'query' in rule.measured %}
    {{ return(rule.judged_by(rule, own_scope, run_query(accord.checking_sql(rule, own_scope)).rows)) }}
  {% elif rule.group_by %}
    {{ return(accord.check_groups(rule, own_scope)) }}
  {% elif rule.judged_by or rule.second_look %}
    {{ return(accord.check_together([rule], own_scope)) }}
  {% endif %}
  {{ return(accord.judge_query(rule, accord.checking_sql(rule, own_scope))) }}
{% endmacro %}


{# The query that decides one rule. `scope` must already have the rule's filter. #}
{% macro checking_sql(rule, scope) %}
  {% if rule.names_problems %}
    {{ return(accord.offenders_sql(rule, scope)) }}
  {% elif rule.judged_by and 'query' in rule.measured %}
    {{ return(rule.measured.query(rule, scope)) }}
  {% endif %}
  {% set rows = none if 'query' in rule.measured else scope.rows %}
  {{ return(accord.judging_sql([rule], accord.measuring_sql([accord.measures(rule, scope)], rows, rule.group_by))) }}
{% endmacro %}


{# Runs a query from `checking_sql`, and returns the rule's result in a list. #}
{% macro judge_query(rule, query) %}
  {% set table = run_query(query) %}
  {% if rule.names_problems %}
    {% set problems = table.rows | map('list') | map('last') | list %}
    {{ return([accord.judge(rule, problems | length, problem=problems | join('; '))]) }}
  {% endif %}
  {{ return(accord.judge_row([rule], table.rows[0])) }}
{% endmacro %}


{#
  Turns a row of `judging_sql` into a result for each rule. For a rule with `judged_by` and no limits it gives only
  {measured}, which the caller hands to that macro.
#}
{% macro judge_row(rules, row, group=none) %}
  {% set unread, results, passed = row | list | reverse | list, [], namespace(result=none) %}
  {% for rule in rules %}
    {% if rule['limits'] %}
      {% set measured, baseline, breached = unread.pop(), unread.pop(), unread.pop() %}
      {% do results.append(accord.judge(rule, measured, baseline, breached == 1, group)) %}
    {% elif rule['judged_by'] %}
      {% do results.append({'measured': accord.number_text(unread.pop())}) %}
    {% elif unread[-1] == 0 and passed.result and not rule['part'] %}
      {# Copying the result of an earlier rule that passed is quicker than judging another count of 0. #}
      {% do unread.pop() %}
      {% do results.append(dict(
        passed.result, rule_id=rule['name'], check_name=rule['check'], severity=rule['severity'],
        limits=rule['limit_text'], fingerprint=rule['entry']['fingerprint'] or none, message='0 ' ~ rule['noun'] ~ 's'
      )) %}
    {% else %}
      {% do results.append(accord.judge(rule, unread.pop())) %}
      {% set passed.result = results[-1] if not (results[-1].breached or rule.part) else passed.result %}
    {% endif %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{#
  Splits the parts of a statement into (start, end) slices that each fit in one statement. A part is a list of SQL
  values, and a part with several values needs one more column, which says whether its rule is breached. BigQuery and
  Trino take a million characters, including the SQL that dbt adds.
#}
{% macro statement_runs(parts, most_columns=none) %}
  {% set values = parts | map('length') | sum %}
  {% if parts | map('join') | join | length + 100 * values < 400000 and 2 * values + 10 < (most_columns or 400000) %}
    {{ return([[0, parts | length]]) }}
  {% endif %}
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
