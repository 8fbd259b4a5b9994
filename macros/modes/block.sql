{# `on_breach: block`. #}

{# A post-hook. It raises inside the model's transaction, so the new rows are never committed. #}
{% macro block(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% do accord.require_transactional_ddl() %}

  {% set node = accord.tested_node() %}
  {% set records = accord.check_rules(node, this, accord.rules_in_play(accord.collect_rules(this, rules, contract_file))) %}
  {% do accord.remember(node, 'accord_records', records) %}
  {% do accord.stop_on_breach(node, records) %}

  {# A later hook could change the rows, and then the tests must look again. #}
  {% if 'accord.block(' in post_hooks[-1].sql %}
    {% do accord.remember(node, 'accord_checked', records | map(attribute='rule_id') | list) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{# A pre-hook, for warehouses that can't undo a build. dbt then runs the query again, so the tests look again too. #}
{% macro block_before(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}

  {% if 'accord.block_before(' not in (pre_hooks | selectattr('transaction') | list)[-1].sql %}
    {% do accord.refuse('block', "a pre-hook would run after the rows are checked. Move it to the model's `config` in YAML, and run `accord generate`.") %}
  {% endif %}

  {# dbt's own check comes too late to explain a rule's SQL failing on a wrong column. #}
  {% if config.get('contract').enforced %}
    {% do get_assert_columns_equivalent(model.compiled_code) %}
  {% endif %}

  {% set staged = accord.scratch_relation('staged') %}
  {% set candidate = accord.candidate_rows(staged) %}
  {% set entries = [] %}
  {% for rule in rules %}
    {% set to_itself = {'to': candidate} if rule.get('to') | string == this | string
      else {'baseline': {'relation': candidate}} if rule.get('baseline') is mapping and rule.baseline.get('relation') | string == this | string
      else {} %}
    {% do entries.append(dict(rule, **to_itself)) %}
  {% endfor %}
  {% set node = accord.tested_node() %}
  {% set records = accord.check_rules(node, candidate, accord.rules_in_play(accord.collect_rules(candidate, entries, contract_file))) %}
  {% if config.get('materialized') != 'view' %}
    {% do run_query('drop table ' ~ staged) %}
  {% endif %}

  {# Under `dbt build`, the tests record what was really stored. #}
  {% if flags.WHICH == 'run' or records | selectattr('status', 'eq', 'fail') | list %}
    {% do accord.remember(node, 'accord_records', records) %}
  {% endif %}
  {% do accord.stop_on_breach(node, records) %}
  {{ return('') }}
{% endmacro %}


{% macro stop_on_breach(node, records) %}
  {% set about = accord.describe_node(node) %}
  {% set lines = [] %}
  {% for record in records if record.status == 'fail' and 'group_key' not in record %}
    {% do lines.append(accord.sentence(about, record)) %}
  {% endfor %}
  {% if lines %}
    {% do exceptions.raise_compiler_error('accord: blocked ' ~ about.label ~ ', so readers keep the last good rows.\n' ~ lines | join('\n')) %}
  {% endif %}
{% endmacro %}
