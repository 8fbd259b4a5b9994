{#
  `on_breach: block`. Where an error is sure to undo the build, the rules are checked after it, inside its
  transaction. Otherwise they are checked first, on the rows that the model would hold.
#}

{#
  A pre-hook. The form is chosen here and not by `generate`, since it depends on the dbt, profile and hooks.
  `rules` is how many it checks. They are stated as the model's tests.
#}
{% macro block_start(rules) %}
  {# `varargs` lets older YAML parse, so that `start_run` can say what to run. #}
  {% do varargs %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set entries = accord.blocking_entries(rules) %}
  {% set transaction = none if accord.why_not_undone() else accord.open_transaction(this) %}
  {% if transaction %}
    {% do accord.remember('waiting_rules', model.unique_id, {
      'entries': entries,
      'transaction': transaction,
      'readers': accord.what_readers_keep(is_undone=not transaction.is_accords),
    }) %}
  {% else %}
    {% do accord.block_before(rules) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#
  The entries that `block` checks, whichever tests are selected. `generate` refuses the same models, but it can't
  see what Jinja or a later change of config chooses.
#}
{% macro blocking_entries(expected) %}
  {% set kind = config.get('materialized') %}
  {% if kind == 'incremental' and config.get('incremental_strategy') == 'microbatch' %}
    {% set kind = 'microbatch' %}
  {% endif %}
  {% if kind not in ('table', 'view', 'incremental') %}
    {% do accord.refuse('block', "a " ~ kind ~ " model can't be blocked. Use `on_breach: fail` or `quarantine`.") %}
  {% endif %}

  {% set entries = [] %}
  {% for test in accord.generated_tests(model.unique_id) %}
    {% for entry in accord.entries_of(test) if entry['fingerprint'] and entry['severity'] != 'warn'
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


{# Why a transaction that is open now might not last until `block_end`, or none. #}
{% macro why_not_undone() %}
  {% if not accord.dialect().undoes_builds %}
    {{ return("a failed build can't be undone here") }}
  {% elif target.get(accord.dialect().autocommit_key) %}
    {{ return('the profile sets `' ~ accord.dialect().autocommit_key ~ '`') }}
  {% elif accord.has_own_materialization() %}
    {{ return('the project has a materialization of its own') }}
  {% endif %}

  {% set calls = [] %}
  {% for name in context.get(project_name, {}) %}
    {# The build calls the project's incremental strategy, and its overrides of dbt's macros. #}
    {% set is_strategy = name.endswith('get_incremental_' ~ config.get('incremental_strategy') ~ '_sql') %}
    {% set is_override = name.rpartition('__')[2] in dbt and not name.startswith('materialization_') %}
    {% do calls.append(name ~ '()') if is_strategy or is_override %}
  {% endfor %}
  {% set later = accord.hooks_around(pre_hooks, ['block_start']).after %}
  {% set earlier = accord.hooks_around(post_hooks, ['block_end']).before %}
  {% for sql in later + earlier + [config.get('sql_header')] + calls if sql and accord.could_commit([sql]) %}
    {{ return('`' ~ sql | trim | truncate(60) ~ '` could commit the build') }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The post-hook that goes with `block_start`. #}
{% macro block_end() %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set waiting = accord.store().waiting_rules.get(model.unique_id) %}
  {% if not waiting and accord.store().hook_results.get(model.unique_id) is none %}
    {% do accord.refuse('block', 'the pre-hook `accord.block_start` left no rules to check. Run `accord generate`.') %}
  {% elif not waiting %}
    {{ return('') }}
  {% endif %}

  {% set is_open = accord.transaction_id(this) == waiting.transaction.id %}
  {% if not is_open %}
    {% do log('accord: ' ~ model.name ~ ' was committed before `block` could check it.'
      ~ ' Give any hook that commits `transaction: false`.', info=true) %}
  {% endif %}
  {% set scope, hooks = accord.scope(accord.tested_node(model), this), accord.hooks_around(post_hooks, ['block_end']) %}
  {% set results = accord.check_entries(waiting.entries, scope) %}
  {% set is_final = not accord.could_change_rows(hooks.after + hooks.outside) %}
  {% do accord.stop_on_breach(results, is_final, waiting.readers if is_open else none) %}

  {# A view's rows and another relation's can change at any time, so their tests look again. #}
  {% if is_final and config.get('materialized') != 'view' %}
    {% set with_others = [] %}
    {% for test in accord.generated_tests(model.unique_id) if test.depends_on.nodes | length > 1 %}
      {% do with_others.append(test.name) %}
    {% endfor %}
    {% do accord.share_results(results | rejectattr('rule_id', 'in', with_others), scope) %}
  {% endif %}
  {% if is_open and waiting.transaction.is_accords %}
    {# The hooks that follow then run outside a transaction, as they do without Accord. #}
    {% do run_query('commit') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# Checks first, as a pre-hook. dbt then runs the model's query again, so the tests look again, and move the marks. #}
{% macro block_before(rules) %}
  {% do varargs %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set entries = accord.blocking_entries(rules) %}
  {% set key, unforeseen = accord.incremental_key() if is_incremental() else [none, none] %}
  {% set obstacle = "a pre-hook would run after the rows are checked. Move it to the model's `config` in YAML,"
    ~ ' and run `accord generate`.' if accord.hooks_around(pre_hooks, ['block_before', 'block_start']).after
    else "they can't be foreseen under `" ~ unforeseen ~ '`. Use `on_breach: fail` or `quarantine`.' if unforeseen %}
  {% if obstacle %}
    {% do accord.refuse('block', 'the rows must be checked first, since '
      ~ (accord.why_not_undone() or "not every target's build can be undone") ~ '. But ' ~ obstacle) %}
  {% endif %}

  {# dbt's own check comes too late to explain a rule's SQL failing on a wrong column. #}
  {% if (config.get('contract') or {}).enforced %}
    {% do get_assert_columns_equivalent(model.compiled_code) %}
  {% endif %}
  {% for hook in post_hooks if accord.hook_call(hook.sql) == 'check_column_sizes' %}
    {% do render(hook.sql) %}
  {% endfor %}

  {# A header holds only for the statement that it starts, since dbt v2 may send the next on another connection. #}
  {% set is_plain_view = config.get('materialized') == 'view' and not config.get('sql_header') %}
  {% set staged = none if is_plain_view else accord.scratch_relation('staged') %}
  {% set candidate = accord.candidate_rows(staged, key) %}
  {% set scope = accord.scope(accord.tested_node(model), candidate) %}
  {% set results = accord.check_entries(entries, scope, moves_marks=false) %}
  {% if staged is not none %}
    {% do run_query('drop table ' ~ staged) %}
  {% endif %}

  {% set hooks = accord.hooks_around(post_hooks, []) %}
  {% set is_final = not accord.could_change_rows(hooks.before + hooks.outside) %}
  {% do accord.stop_on_breach(results, is_final, accord.what_readers_keep(is_undone=false)) %}
  {{ return('') }}
{% endmacro %}


{# What a blocked build leaves, in words. `is_undone` says whether the earlier pre-hooks are undone with it. #}
{% macro what_readers_keep(is_undone) %}
  {% set hooks = accord.hooks_around(pre_hooks, ['block_before', 'block_start']) %}
  {% set is_lasting = not is_undone or accord.could_commit(hooks.before) %}
  {% set existing = load_cached_relation(this) %}
  {% if accord.could_change_rows(hooks.outside + (hooks.before if is_lasting else [])) %}
    {{ return('the new rows were not stored. What its pre-hooks changed may stay') }}
  {% elif existing is none %}
    {{ return('it does not exist') }}
  {% elif existing.is_view %}
    {{ return('the view keeps its old query. It still shows whatever its parents hold') }}
  {% endif %}
  {{ return('its table stays, without the new rows') }}
{% endmacro %}


{# `is_final` is false if a hook could yet change the rows. Of the passes, only baselines are then recorded. #}
{% macro stop_on_breach(results, is_final, readers) %}
  {% set failed = results | selectattr('status', 'eq', 'fail') | selectattr('group_key', 'none') | list %}
  {% set counted = results | selectattr('series') | map(attribute='rule_id') | list %}
  {% set recorded = results if is_final or failed else results | selectattr('rule_id', 'in', counted) | list %}
  {% do accord.remember('hook_results', model.unique_id, recorded) %}
  {% if failed %}
    {% set resource = accord.describe_node(accord.tested_node(model)) %}
    {% if readers is none %}
      {% set cause = {'reason': 'blocked-too-late', 'message': 'a rule failed after the build was committed'} %}
      {% set lines = ['accord: too late to block ' ~ resource.label ~ ', so readers may see the new rows.'] %}
    {% else %}
      {% set cause = {'reason': 'blocked', 'message': 'a rule blocked the build'} %}
      {% set lines = ['accord: blocked ' ~ resource.label ~ ', so ' ~ readers ~ '.'] %}
    {% endif %}
    {% do accord.remember('stopped_builds', model.unique_id, cause) %}
    {% for result in failed %}
      {% do lines.append(accord.result_sentence(resource, result)) %}
    {% endfor %}
    {% do exceptions.raise_compiler_error(lines | join('\n')) %}
  {% endif %}
{% endmacro %}
