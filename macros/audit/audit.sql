{#
  An audit checks a model's rows before they are published. Its query runs once, into a staged table, and dbt then
  builds the model from that. `block` uses the audit to stop the build at a breach, and `new_rows` to learn which rows
  are written.
#}

{#
  A pre-hook.

  blocks        under `block`, how many rules block. The rules themselves are read from the model's tests.
  own_strategy  true if the project's own macros say how new rows join the old ones
#}
{% macro audit(blocks=none, own_strategy=false) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set build, node = accord.audited_build(), accord.tested_node(model) %}
  {% set resource, entries = accord.describe_node(node), [] if blocks is none else accord.blocking_entries(blocks) %}
  {% do build.update(has_begun=true, entries=entries, own_strategy=own_strategy) %}
  {# dbt will skip the table and publish no row, so the tests must check the rows that it already has. #}
  {% if accord.dialect().skips_tables and config.get('on_table_exists') == 'skip'
      and config.get('materialized') == 'table' and load_cached_relation(this) is not none %}
    {% do build.update(entries=[]) %}
    {% do accord.remember('hook_results', model.unique_id, []) %}
    {{ return('') }}
  {% endif %}
  {% if resource.new_rows and not is_incremental() %}
    {% do accord.lose_marks(resource, 'the table was built anew') %}
  {% endif %}

  {# A rule with a high-water mark may skip old rows only if it has passed every row written since the mark. #}
  {% set has_marks = resource.new_rows and node.unique_id not in accord.store().lost_marks %}
  {% set marks, marked = accord.recorded_marks(resource) if has_marks else {}, [] %}
  {% for test in (accord.generated_tests(node.unique_id) if marks else []) %}
    {% for entry in accord.entries_of(test) if entry.name in marks and not entry['afterwards'] %}
      {% do marked.append(entry) if entry not in entries %}
    {% endfor %}
  {% endfor %}
  {% set marked = accord.without_excluded(marked, node)
    if marked and accord.incremental_strategy().shows_written else [] %}

  {% set may_be_refused = (model.get('batch') or {}).get('id') and accord.declared_constraints(node) %}
  {% set results = accord.audit_rows(entries, marked) if entries or marked or may_be_refused else [] %}
  {% if blocks is not none %}
    {% do accord.stop_on_breach(results | rejectattr('rule_id', 'in', marked | map(attribute='name') | list) | list) %}
  {% endif %}
  {% set passed = results | rejectattr('breached') | map(attribute='rule_id') | list %}
  {% if marks | list | reject('in', passed) | list %}
    {% do accord.lose_marks(resource, 'not every rule has passed the rows that were written') %}
  {% endif %}
  {% do build.update(results=results) %}
  {% if entries and accord.could_change_rows(accord.hooks_around(post_hooks, none).before) %}
    {% do build.update(transaction=accord.transaction_id(this)) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#
  Stages the model's rows and returns the results. It checks all `entries`, and each of the `marked` entries, which have
  a high-water mark, that can read only the new rows.
#}
{% macro audit_rows(entries, marked) %}
  {# Check the model contract first. A wrong column would otherwise fail a rule's SQL, with an unclear error. #}
  {% if (config.get('contract') or {}).enforced %}
    {% do get_assert_columns_equivalent(compiled_code) %}
  {% endif %}

  {% set build, node = accord.audited_build(), accord.tested_node(model) %}
  {% set query, is_view, pattern = build.query, config.get('materialized') == 'view', accord.dialect().top_level_only %}
  {#
    A view's query is checked as a subquery, unless it has a `sql_header`. A header holds only for its own statement,
    since dbt v2 may send the next on another connection.
  #}
  {% set is_subquery = is_view and not (config.get('sql_header') or (pattern and modules.re.search(pattern, query))) %}
  {% set staged = '(\n' ~ query ~ '\n) accord_candidate' if is_subquery
    else accord.stage('staged', query, is_models=true) %}
  {% do accord.foresee_refusal(staged) if (model.get('batch') or {}).get('id') %}
  {% if not (entries or marked) %}
    {% do build.update(replacement='select * from ' ~ staged) %}
    {{ return([]) }}
  {% endif %}
  {% set candidate = accord.candidate(staged) %}
  {% set scope = accord.scope(node, candidate.rows) %}

  {% set about_rows, about_types = [], [] %}
  {% for rule in accord.listed_rules(entries + marked, scope) %}
    {% do (about_types if rule.names_problems else about_rows).append(rule) %}
  {% endfor %}
  {% set rules = [] %}
  {% for rule in accord.with_parts(about_rows, scope, candidate) %}
    {% if rule.part and rule.part.start %}
      {% do rules.append(rule) %}
    {% elif rule.entry in entries %}
      {# The first batch has already checked the stored rows, so a later batch checks only the rows that it writes. #}
      {% set is_enough = build.is_later_batch and candidate.written is not none and not rule.limits %}
      {% set part = {'relation': candidate.written, 'stored': candidate.stored} if is_enough else rule.part %}
      {% do rules.append(dict(rule, part=part)) %}
    {% endif %}
  {% endfor %}
  {% set results = accord.check_rules(about_types, accord.scope(node, candidate.typed))
    + accord.check_rules(rules, scope, has_columns=accord.has_declared_columns(node)) %}
  {% do build.update(replacement='select * from ' ~ staged) if not is_view %}
  {{ return(results) }}
{% endmacro %}


{#
  Runs after the user's post-hooks. It checks the rules again if the rows may have changed, and hands the results that
  still hold to the tests.
#}
{% macro end_audit() %}
  {% set build, node = accord.audited_build(), accord.tested_node(model) %}
  {% do build.update(has_ended=true) %}
  {# Also drop any staged table that a killed run left behind. #}
  {% for purpose in ('staged', 'staged_again', 'trial', 'trial_again', 'shape', 'shape_again') %}
    {% set left = accord.scratch_relation(purpose) %}
    {% if left | string not in accord.store().staged_tables and load_cached_relation(left) is not none %}
      {% do build.tables.append(left) %}
    {% endif %}
  {% endfor %}
  {% do accord.drop_staged(build.tables) %}
  {% set scope, hooks = accord.scope(node, this), accord.hooks_around(post_hooks, none) %}
  {% set is_view = config.get('materialized') == 'view' %}
  {% set is_as_checked = (build.was_read or is_view)
    and not (accord.could_change_rows(hooks.before) or accord.has_own_materialization()) %}
  {% set results = build.results if is_as_checked
    else accord.check_rules(accord.with_parts(accord.listed_rules(build.entries, scope), scope), scope) %}
  {% if build.entries and not is_as_checked %}
    {% do accord.stop_on_breach(results, is_built=true) %}
  {% endif %}

  {# Some results are left to the tests: a view's rows can change at any time, and `schema` needs the built table. #}
  {% set measured, shared = accord.store().measured, [] %}
  {% set is_final = not (is_view or accord.could_change_rows(hooks.outside)) %}
  {% set has_lost_marks = node.unique_id in accord.store().lost_marks %}
  {% for result in results %}
    {% if not is_final or result.check_name == 'schema' or (has_lost_marks and result.part and result.part.start) %}
      {% do measured.pop(result.rule_id, none) %}
    {% elif not (build.is_later_batch and is_as_checked) %}
      {% do shared.append(result) %}
    {% endif %}
  {% endfor %}
  {% do accord.share_results(shared, scope) %}
  {{ return('') }}
{% endmacro %}
