{#
  Separate tests share one scan, and each test then takes its result from the store. Sharing must never change a result,
  and Jinja can't catch an error. So a shared scan takes only rules whose SQL can't raise an error. It reads only
  tables, since a view's own query may fail on a column that some rule does not read.
#}

{#
  A post-hook that checks the model's selected tests in one scan. `after_commit` says that the hook has
  `transaction: false`. Unless it can run after the commit and after all of the user's hooks, it does nothing, and each
  test queries for itself.
#}
{% macro share_pass(after_commit=false) %}
  {% if flags.WHICH == 'run' or not accord.is_checking() or model.resource_type != 'model'
      or after_commit != accord.dialect().hook_after_commit %}
    {{ return('') }}
  {% endif %}
  {% set hooks = accord.hooks_around(post_hooks, 'share_pass') %}
  {% set is_last = not (hooks.after or hooks.outside) if not after_commit
    else accord.hook_call((post_hooks | rejectattr('transaction') | list | last).sql) == 'share_pass' %}
  {% set is_plain = config.get('materialized') in ('table', 'incremental')
    and config.get('incremental_strategy') != 'microbatch' %}
  {% if not (is_last and is_plain) or accord.has_own_materialization() or accord.partial_build() %}
    {{ return('') }}
  {% endif %}

  {% do accord.remember('final_tables', model.unique_id, true) %}
  {% set scope = accord.scope(accord.tested_node(model), this) %}
  {% set entries = accord.claim_entries(scope.node) %}
  {% if entries | length > 1 %}
    {# On DuckDB, older adapters fail on a hook with `transaction: false`. So this ordinary hook commits itself. #}
    {% if accord.dialect().undoes_builds and not after_commit and not target.get(accord.dialect().autocommit_key) %}
      {% call statement('accord_commit', auto_begin=true) %}commit; begin{% endcall %}
    {% endif %}
    {% set is_declared = accord.has_declared_columns(scope.node)
      and not accord.could_change_rows(hooks.before + hooks.after + hooks.outside) %}
    {% set rules = accord.safe_rules(accord.listed_rules(entries, scope), scope, is_declared) %}
    {# A rule that needs a scan of its own is left to its test, which dbt runs in parallel with the others. #}
    {% set rules = rules if accord.dialect().cheap_distinct else rules | rejectattr('quick_count') | list %}
    {% do accord.share_results(accord.check_rules(rules, scope, has_columns=true), scope) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#
  A query without rows if the running test's rule has passed in a shared scan, and otherwise none. The commonest tests
  call this first, since building their rule is the slowest thing that they do.
#}
{% macro passed_sql(relation) %}
  {% set found = accord.store()['measured'][model['name']] %}
  {% set has_passed = found and found['results'][0]['status'] == 'pass' and found['relation'] == relation | string %}
  {% set stores_rows = flags.STORE_FAILURES or model['config']['store_failures'] %}
  {% set no_rows = 'select * from (select 0 as accord_stops) accord_idle where 1 = 0' %}
  {{ return(no_rows if has_passed and not stores_rows else none) }}
{% endmacro %}


{#
  The running test's `results` from a shared scan, and the node that they were `measured_by`; or none.

  Where no hook has run a scan, as on a source, this test measures its own rule and some others that have not started.
  Jinja can't wait, so a test that starts during that scan queries for itself. To keep that rare, each thread takes an
  equal share of the tests. The scan replaces this test's own query, so no table is read more often than without
  sharing.
#}
{% macro shared_results(relation, rule) %}
  {% set found = accord.store().measured.get(rule['name']) if rule['entry']['fingerprint'] else none %}
  {% if found %}
    {% set pinned = '(select * from ' ~ found['relation'] ~ ' where 1 = 1) dbt_subquery' %}
    {{ return(found if relation | string in (found['relation'], pinned) else none) }}
  {% elif not rule.entry['fingerprint'] or rule.entry['rows_from'] or not accord.is_checking()
      or accord.remember('claims', rule.name, model.unique_id, replace=false) != model.unique_id %}
    {{ return(none) }}
  {% elif not rule.safe_on or rule.filter or 'query' in rule.measured or relation is string or should_store_failures()
      or accord.dialect().hook_after_commit is none or accord.partial_build() or accord.reads_ephemeral() %}
    {{ return(none) }}
  {% endif %}

  {% set scope, threads = accord.scope(accord.tested_node(model), relation), target.threads or 1 %}
  {% if accord.generated_tests(scope.node.unique_id) | length <= threads
      or relation.external | default(none) or scope.node.config.get('external_location') %}
    {{ return(none) }}
  {% elif scope.node.resource_type == 'source' %}
    {% set is_table = accord.relation_of(scope.node, if_table=true) is not none %}
  {% else %}
    {% set stored = adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
    {% set is_table = stored is not none and stored.is_table %}
  {% endif %}
  {% if not is_table or not accord.safe_rules([rule], scope) %}
    {{ return(none) }}
  {% endif %}

  {#
    Under `new_rows`, a rule without limits reads the history, which could raise an error. So a test with limits, which
    would not read the history, does not take on such rules.
  #}
  {% set others, has_marks = [], accord.describe_node(scope.node).new_rows %}
  {% for other in accord.listed_rules(accord.claim_entries(scope.node, shares=threads), scope)
      if 'query' not in other.measured and not (has_marks and rule.limits and not other.limits) %}
    {% do others.append(other) %}
  {% endfor %}
  {% set candidates, rules = accord.with_parts([rule] + accord.safe_rules(others, scope), scope), [] %}
  {# Under `new_rows`, only rules that read the same rows share a scan. #}
  {% for other in candidates if (other.part or {}).get('condition') == (candidates[0].part or {}).get('condition') %}
    {% do rules.append(other) %}
  {% endfor %}
  {% do accord.share_results(accord.check_rules(rules, scope, has_columns=true), scope) if rules | length > 1 %}
  {{ return(accord.store().measured.get(rule.name)) }}
{% endmacro %}


{#
  Claims selected tests of the resource that nothing has measured or claimed, and returns their entries. With `shares`,
  the running test claims only one share of them, counting itself, and picks the tests that dbt starts last.
#}
{% macro claim_entries(node, shares=none) %}
  {% set entries, store, claimant = [], accord.store(), accord.running_node().unique_id %}
  {% set tests = accord.generated_tests(node.unique_id) | selectattr('unique_id', 'in', selected_resources) | list %}
  {% set most = (tests | length - 1) // shares if shares else tests | length %}
  {% for test in tests | reverse if test['test_metadata'] and test['test_metadata']['name'] != 'scan' %}
    {% set arguments, settings = test['test_metadata']['kwargs'], test['config'] %}
    {% set name = (settings['meta']['accord'] or {})['name'] or test['name'] %}
    {# Making a rule about an array, or about two relations, can itself raise an error. #}
    {% set is_plain = test['depends_on']['nodes'] | length == 1 and 'row_filter' not in arguments
      and 'to' not in arguments and 'relations' not in arguments and 'baseline' not in arguments
      and test['test_metadata']['name'] != 'array_items' and '[]' not in arguments['column_name'] | default('') | string
      and settings['where'] in (none, '1 = 1') and settings['fail_calc'] in (none, 'count(*)') %}
    {% if entries | length < most and is_plain and test['unique_id'] != claimant
        and name not in store['measured'] and store['claims'].setdefault(name, claimant) == claimant %}
      {% do entries.extend(accord.entries_of(test) | selectattr('fingerprint', 'defined')) %}
    {% endif %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}


{# The rules whose SQL can't raise an error on the table. With `is_declared`, the table has the types in its YAML. #}
{% macro safe_rules(rules, scope, is_declared=false) %}
  {% set text = '(?:text|string|(?:varchar|character varying)(?:[(][0-9]+[)])?)' %}
  {% set narrow = '(?:(?:tiny|small|big)?int|integer|int64|real|float|float64|double|double precision)' %}
  {% set decimal = '(?:decimal|numeric|number)(?:[(]{}, ?1?[0-8][)])?' %}
  {% set timestamp = '(?:timestamp(?:tz|_n?tz|_ltz)?(?:[(][0-6][)])?(?: with(?:out)? time zone)?|datetime)' %}
  {% set kinds = {
    'any': '.*',
    'text': text,
    'number': narrow ~ '|' ~ decimal.format('[0-9]+'),
    'narrow number': narrow ~ '|' ~ decimal.format('[12]?[0-8]'),
    'timestamp': timestamp,
    'key': [text, narrow, decimal.format('[0-9]+'), timestamp, 'date|uuid'] | join('|'),
  } %}

  {# Each column's type, by its name as SQL. The unquoted name is listed only where it surely means that column. #}
  {% set types = {} %}
  {% if is_declared %}
    {% for name, column in scope.node.columns.items() %}
      {% set type = column['data_type'] | lower | replace('pg_catalog.', '') %}
      {% do types.update({name: type, '"' ~ name ~ '"': type, '`' ~ name ~ '`': type}) %}
    {% endfor %}
  {% else %}
    {% set is_upper = accord.dialect().folds_to_upper_case %}
    {% for column in accord.stored_types(scope.relation, scope.key).values() %}
      {% set name, type = column['name'], column['type'] %}
      {% do types.update({'"' ~ name ~ '"': type, '`' ~ name ~ '`': type}) %}
      {% do types.update({name | lower: type}) if name == (name | upper if is_upper else name | lower) %}
    {% endfor %}
  {% endif %}

  {% set safe = [] %}
  {% for rule in rules if rule['safe_on'] and not rule['group_by'] %}
    {% set column = rule['entry']['column_name'] %}
    {% if not column or (column is string and column in types
        and modules.re.match('(?:' ~ kinds[rule['safe_on']] ~ ')$', types[column])) %}
      {% do safe.append(rule) %}
    {% endif %}
  {% endfor %}
  {{ return(safe) }}
{% endmacro %}


{# Puts each rule's results in the store, where its test finds them. #}
{% macro share_results(results, scope) %}
  {% set by_rule, relation, measured_by = {}, scope.relation | string, accord.running_node().unique_id %}
  {% for result in results %}
    {% set new = {'relation': relation, 'measured_by': measured_by, 'results': []} %}
    {% do by_rule.setdefault(result['rule_id'], new)['results'].append(result) %}
  {% endfor %}
  {% do accord.store().measured.update(by_rule) %}
{% endmacro %}
