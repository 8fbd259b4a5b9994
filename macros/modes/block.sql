{# `on_breach: block`: the audit checks each rule with severity `error`, and a breach stops the build. #}

{#
  The entries that `block` checks, whichever tests are selected. The materialization is checked again here, since
  `generate` can't see what Jinja or a later change of config chooses.
#}
{% macro blocking_entries(expected) %}
  {% set kind = config.get('materialized') %}
  {% if kind not in ('table', 'view', 'incremental') %}
    {% do accord.refuse('block', "a " ~ kind ~ " model can't be blocked. Use `on_breach: fail` or `quarantine`.") %}
  {% endif %}

  {% set entries = [] %}
  {% for test in accord.generated_tests(model.unique_id) %}
    {% for entry in accord.entries_of(test) if entry['fingerprint']
        and (entry['severity'] != 'warn' or entry['is_excused'])
        and not (entry['monitor'] or entry['afterwards'] or 'accord_sla' in entry['tags']) %}
      {% do entries.append(entry) %}
    {% endfor %}
  {% endfor %}
  {% if entries | length != expected %}
    {% do accord.refuse('block', model.name ~ ' has ' ~ expected ~ ' rules that block, but dbt has tests for '
      ~ entries | length ~ ". Nothing was built. Switch Accord's tests on again, and run `accord generate`.") %}
  {% endif %}
  {{ return(accord.without_excluded(entries, model)) }}
{% endmacro %}


{#
  Keeps the results for the history, and raises an error if a rule has failed. If all rules pass but a hook could still
  change the rows, only the results that serve as baselines are kept. `is_built` says that the rows are in the model's
  table.
#}
{% macro stop_on_breach(results, is_built=false) %}
  {% set build, hooks = accord.audited_build(), accord.hooks_around(post_hooks, none) %}
  {% set failed = results | selectattr('status', 'eq', 'fail') | selectattr('group_key', 'none') | list %}
  {% set is_final = not accord.could_change_rows(hooks.outside + ([] if is_built else hooks.before)) %}
  {% set counted = results | selectattr('series') | map(attribute='rule_id') | list %}
  {% set recorded = results if is_final or failed else results | selectattr('rule_id', 'in', counted) | list %}
  {% if model.unique_id not in accord.store().stopped_builds and (failed or not is_final or not build.is_later_batch) %}
    {% do accord.remember('hook_results', model.unique_id, recorded) %}
  {% endif %}
  {% if not failed %}
    {{ return(none) }}
  {% endif %}

  {% set resource, existing = accord.describe_node(accord.tested_node(model)), load_cached_relation(this) %}
  {% set earlier, view = accord.hooks_around(pre_hooks, none), accord.store().old_views.get(model.unique_id) %}
  {% set is_view = view or (existing is not none and existing.is_view) %}
  {% set readers = 'its build is undone' if is_built
    else 'the new rows were not stored. What its pre-hooks changed may stay'
      if accord.could_change_rows(earlier.outside + earlier.before)
    else 'the batch ' ~ model.batch.id ~ ' was not stored' if (model.get('batch') or {}).get('id')
    else 'the view keeps its old query. It still shows whatever its parents hold' if is_view
    else 'no table was created' if existing is none else 'its table keeps its previous rows' %}
  {% if is_built and not (build.transaction and build.transaction == accord.transaction_id(this)) %}
    {% set cause = {'reason': 'blocked-too-late', 'message': 'a rule failed after the build was committed'} %}
    {% set lines = ['accord: a post-hook has changed ' ~ resource.label ~ ', and readers may see rows that offend.'] %}
  {% else %}
    {% set cause = {'reason': 'blocked', 'message': 'a rule blocked the build'} %}
    {% set lines = ['accord: blocked ' ~ resource.label ~ ', so ' ~ readers ~ '.'] %}
  {% endif %}
  {% do accord.remember('stopped_builds', model.unique_id, cause) %}
  {% for result in failed %}
    {% do lines.append(accord.result_sentence(resource, result)) %}
  {% endfor %}

  {# If dbt dropped the old view along with its parent's table, create it again, with its hooks and grants. #}
  {% if view and not is_built and not run_query(view.query).rows | length %}
    {% set first = 'accord: blocked ' ~ resource.label ~ '. Its old view is made again, if that can be.' %}
    {% do log(([first] + lines[1:]) | join('\n'), info=true) %}
    {% do run_query('rollback') %}
    {% do run_query('create view ' ~ this ~ ' as ' ~ view.definition) %}
    {% for hook in hooks.before + hooks.outside %}
      {% set sql = render(hook) | trim %}
      {% do run_query(sql) if sql %}
    {% endfor %}
    {% do apply_grants(this, config.get('grants'), should_revoke=false) %}
    {% do run_query('commit') %}
  {% elif not is_built %}
    {% do accord.drop_staged(build.tables) %}
  {% endif %}
  {% do exceptions.raise_compiler_error(lines | join('\n')) %}
{% endmacro %}
