{# The on-run-end hook. One thread writes all results, so tests never race to create the history. #}
{% macro finish_run(results) %}
  {% if not accord.is_checking() %}
    {{ return('') }}
  {% endif %}
  {% do accord.drop_staged(accord.store().staged_tables.values()) %}
  {# dbt v2 leaves a microbatch model that has failed out of its results. #}
  {% set unlisted, started = [], accord.store().started %}
  {% set listed = started if dbt_version.startswith('1.') else results | map(attribute='node.unique_id') | list %}
  {% for id, resource in started.items() if resource.is_to_be_built and id not in listed %}
    {% set is_batched = resource.node.config.get('incremental_strategy') == 'microbatch' %}
    {% do unlisted.append({'node': resource.node, 'status': 'error' if is_batched else 'unlisted', 'message': ''}) %}
  {% endfor %}
  {# A test that `tests_apart` listed is not recorded, unless it was `quiet` and ran without an error. #}
  {% set apart, ran = accord.store().apart, [] %}
  {% for outcome in results | list + unlisted %}
    {% set standing = apart.get(outcome.node.unique_id) %}
    {% do ran.append(outcome) if not standing or (standing == 'quiet' and outcome.status | lower == 'pass') %}
  {% endfor %}

  {% set resources, outcomes, tests, models, others = {}, [], [], [], [] %}
  {% for outcome in ran + accord.skipped_tasks(ran)
      if outcome.node.resource_type in ('test', 'model', 'seed', 'snapshot') %}
    {% set node = graph.nodes[outcome.node.unique_id] %}
    {% set is_test = node.resource_type == 'test' %}
    {% set called = node.get('test_metadata') or (node.config.get('meta') or {}).get('accord_scan') %}
    {% set tested = (graph.nodes.get(node.get('attached_node')) or accord.tested_node(node)) if called else node %}
    {# dbt v2 lists an ephemeral model as skipped. #}
    {% if tested and (called or not is_test) and node.config.get('materialized') != 'ephemeral' %}
      {% if tested.unique_id not in resources %}
        {% set described = started.get(tested.unique_id) or accord.describe_node(tested) %}
        {% do resources.update({tested.unique_id: dict(described, node=tested)}) %}
      {% endif %}
      {% set resource = resources[tested.unique_id] %}
      {% if not (is_test and resource['observed_at']) %}
        {% do resource.update(observed_at=accord.observed_at(outcome, is_test)) %}
      {% endif %}
      {% if resource.contract or (called and called.get('namespace') == 'accord') %}
        {% do outcomes.append([outcome, node, resource]) %}
        {% do tests.append(node) if is_test and resource.contract %}
        {% do models.append(node) if node.resource_type == 'model' and not resource.is_outside %}
      {% elif not is_test and outcome.status | lower != 'skipped' %}
        {% do others.append([outcome, resource]) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% set upstream, ancestors = [], accord.upstream_of_contracts() if others else {} %}
  {% for outcome, resource in others if resource.node_id in ancestors %}
    {% do upstream.extend(accord.history_rows(resource, accord.build_results(outcome, resource), accord.utc_now())) %}
  {% endfor %}
  {% if not (outcomes or upstream or started) %}
    {{ return('') }}
  {% endif %}

  {% set weakened = accord.weakened_nodes(tests, models) %}
  {% set by_resource = {} %}
  {% for outcome, node, resource in outcomes %}
    {% set found = accord.test_results(outcome, node, resource) if node.resource_type == 'test'
      else accord.build_results(outcome, resource) %}
    {% if found is none %}
      {% do accord.refuse_without_store() %}
    {% endif %}
    {% for result in (found | selectattr('status', 'eq', 'pass') if node.unique_id in weakened else []) %}
      {% do result.update(status='error', reason='weakened', message=weakened[node.unique_id], series=none) %}
    {% endfor %}
    {% do by_resource.setdefault(resource.node_id, []).extend(found) %}
  {% endfor %}

  {% do accord.tell_and_record(by_resource, resources, upstream) %}
  {% for outcome, node, resource in outcomes if resource.stamp and outcome.status | lower in ('success', 'warn')
      and node.resource_type != 'test' %}
    {% do accord.stamp_relation(resource) %}
  {% endfor %}
  {% if weakened %}
    {% do log('accord: ERROR ' ~ (weakened.values() | list)[:5] | join('; ') ~ '. So a contract is not fully checked.'
      ~ ' Run `accord generate`. If a macro sets that config, move it to the model or to YAML first.', info=true) %}
    {# Failing SQL ends the run as a failed test would. Raising an error here would lose dbt's run_results.json. #}
    {{ return('select accord_is_weakened_by_config') }}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# Prints what dbt's own output does not say, and appends the results and the `upstream` rows to the history. #}
{% macro tell_and_record(by_resource, resources, upstream) %}
  {% set rows, now = upstream | list, accord.utc_now() %}
  {% if var('accord_now', none) is not none %}
    {% do log('accord: the var `accord_now` fixes the clock at ' ~ accord.moment_text(now) ~ ' UTC.', info=true) %}
  {% endif %}
  {% for id in by_resource %}
    {#
      A test's result replaces the result of `block` for the same rule, since the test ran later. If the build crashed,
      the results of `block` are dropped, since the rows that it checked were never stored.
    #}
    {% set resource, own = resources[id], by_resource[id] %}
    {% set has_crashed = own | selectattr('rule_id', 'eq', 'build') | selectattr('status', 'eq', 'error') | list %}
    {% set tested = own | rejectattr('status', 'eq', 'skipped') | map(attribute='rule_id') | list %}
    {% set blocking = [] if has_crashed else accord.store().hook_results.get(id) or [] %}
    {% set standing = blocking | rejectattr('rule_id', 'in', tested) | list %}
    {% set is_blocked = accord.store().stopped_builds.get(id) is not none %}
    {% if is_blocked and resource.node.config.get('incremental_strategy') == 'microbatch' %}
      {# A rule that passed on one batch says nothing about the later batches, which dbt skipped. #}
      {% set standing = standing | selectattr('breached') | list %}
    {% endif %}
    {% set found = own | rejectattr('rule_id', 'in', standing | map(attribute='rule_id') | list) | list + standing %}
    {% set found = accord.with_marks(resource, found, now) if resource.new_rows else found %}
    {% for result in found if result['is_news'] or (result['breached'] and resource.contract) %}
      {# If `block` stopped the model, the model's error has already printed the failing rules. #}
      {% if result.group_key is none and not (is_blocked and result.status == 'fail') %}
        {% do log('accord: ' ~ accord.result_sentence(resource, result), info=true) %}
      {% endif %}
    {% endfor %}
    {#
      For a resource without a contract, only a baseline or a rule with severity `monitor` is worth creating a history
      table in the user's warehouse.
    #}
    {% if resource.contract or found | selectattr('series') | list or 'monitor' in found | map(attribute='severity') %}
      {% do rows.extend(accord.history_rows(resource, found, now)) if not accord.is_deferred(resource.node) %}
    {% endif %}
  {% endfor %}
  {% do accord.record_end(rows, now) %}
{% endmacro %}


{#
  Appends a run's rows to the history. Each relation whose start was recorded gets at least one row, which shows that
  the run has ended.
#}
{% macro record_end(rows, now) %}
  {% set started, table = accord.store().started, accord.own_table('accord_history') %}
  {% if not table.is_on or (accord.partial_build() and not started) %}
    {{ return(none) }}
  {% elif accord.partial_build() %}
    {#
      Results under --empty or --sample prove nothing, so they are dropped. The builds are recorded, because they
      replaced the rows that earlier results were about.
    #}
    {% set rows = rows | selectattr('rule_id', 'eq', 'build') | selectattr('status', 'eq', 'pass') | list %}
  {% endif %}

  {% set hashed = rows | selectattr('plain_hash') | list %}
  {% set key = accord.hash_key(makes=true) if hashed else none %}
  {% for row in hashed %}
    {% do row.update(group_key=row.group_key.replace(row.plain_hash, 'k' ~ local_md5(key ~ row.plain_hash))) %}
  {% endfor %}

  {% set end = accord.result({'name': 'run', 'check': none}, 'no-result', none, status='ended', group_key='run') %}
  {% for id in started | list | reject('in', rows | map(attribute='node_id') | unique(case_sensitive=true) | list) %}
    {% do rows.extend(accord.history_rows(dict(started[id], contract=none, contract_version=none), [end], now)) %}
  {% endfor %}
  {% do accord.append_rows(table, rows) if rows %}
{% endmacro %}
