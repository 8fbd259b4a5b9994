{#
  `on_breach: block`. Where an error undoes a build, the rules are checked after it, inside its transaction.
  Elsewhere they are checked first, on the rows that the model would hold.
#}

{# A pre-hook. The form is chosen here and not by `generate`, since it depends on the dbt that runs. #}
{% macro block_start(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% elif accord.can_undo_builds() %}
    {% do accord.remember('waiting_rules', model.unique_id, {'contract_file': contract_file, 'entries': rules}) %}
  {% else %}
    {% do accord.block_before(contract_file, rules) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# The post-hook that goes with `block_start`. #}
{% macro block_end() %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set waiting = accord.recall('waiting_rules', model.unique_id) %}
  {% if waiting %}
    {% do accord.block(waiting.contract_file, waiting.entries) %}
  {% elif accord.recall('hook_results', model.unique_id) is none %}
    {% do accord.refuse('block', 'the pre-hook `accord.block_start` left no rules to check. Run `accord generate`.') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# dbt v2 commits each statement as it goes. #}
{% macro can_undo_builds() %}
  {{ return(dbt_version.startswith('1.') and accord.dialect('undoes_builds')) }}
{% endmacro %}


{# Checks after the build, and raises before it is committed. Older YAML calls this as a post-hook. #}
{% macro block(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% do accord.require_transactional_ddl() %}

  {% set results = accord.check_entries(rules, contract_file, accord.scope(accord.tested_node(model), this)) %}
  {% do accord.remember('hook_results', model.unique_id, results) %}
  {% do accord.stop_on_breach(results) %}

  {# A later hook could change the rows, and then the tests must look again. #}
  {% if accord.hook_call(post_hooks[-1].sql) in ('block', 'block_end') %}
    {% do accord.remember('checked_rules', model.unique_id, results | map(attribute='rule_id') | list) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# Checks first, as a pre-hook. dbt then runs the model's query again, so the tests look again too. #}
{% macro block_before(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set last_hook = (pre_hooks | selectattr('transaction') | list)[-1] %}
  {% if accord.hook_call(last_hook.sql) not in ('block_before', 'block_start') %}
    {% do accord.refuse('block', 'a pre-hook would run after the rows are checked.'
      ~ " Move it to the model's `config` in YAML, and run `accord generate`.") %}
  {% endif %}

  {# dbt's own check comes too late to explain a rule's SQL failing on a wrong column. #}
  {% if (config.get('contract') or {}).enforced %}
    {% do get_assert_columns_equivalent(model.compiled_code) %}
  {% endif %}

  {# A header holds only for the statement that it starts, since dbt v2 may send the next on another connection. #}
  {% set is_plain_view = config.get('materialized') == 'view' and not config.get('sql_header') %}
  {% set staged = none if is_plain_view else accord.scratch_relation('staged') %}
  {% set candidate = accord.candidate_rows(staged) %}
  {% set entries = [] %}
  {% for entry in rules %}
    {% if entry.get('to') | string == this | string %}
      {% do entries.append(dict(entry, to={'candidate': candidate})) %}
    {% elif entry.get('baseline') is mapping and entry.baseline.get('relation') | string == this | string %}
      {% do entries.append(dict(entry, baseline={'relation': {'candidate': candidate}})) %}
    {% else %}
      {% do entries.append(entry) %}
    {% endif %}
  {% endfor %}
  {% set results = accord.check_entries(entries, contract_file, accord.scope(accord.tested_node(model), candidate)) %}
  {% if staged is not none %}
    {% do run_query('drop table ' ~ staged) %}
  {% endif %}

  {# Under `dbt build`, the tests record what was really stored. #}
  {% set is_final = flags.WHICH == 'run' or 'fail' in results | map(attribute='status') %}
  {% do accord.remember('hook_results', model.unique_id, results if is_final else []) %}
  {% do accord.stop_on_breach(results) %}
  {{ return('') }}
{% endmacro %}


{% macro stop_on_breach(results) %}
  {% set failed = results | selectattr('status', 'eq', 'fail') | selectattr('group_key', 'none') | list %}
  {% if failed %}
    {% do accord.remember('stopped_builds', model.unique_id, 'a rule blocked the build') %}
    {% set resource = accord.describe_node(accord.tested_node(model)) %}
    {% set lines = ['accord: blocked ' ~ resource.label ~ ', so readers keep the last good rows.'] %}
    {% for result in failed %}
      {% do lines.append(accord.result_sentence(resource, result)) %}
    {% endfor %}
    {% do exceptions.raise_compiler_error(lines | join('\n')) %}
  {% endif %}
{% endmacro %}
