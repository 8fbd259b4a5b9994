{#
  `on_breach: block`, as a post-hook. It raises inside the model's transaction, so the new rows are
  never committed and the last good relation stays.
#}
{% macro block(contract_file, rules) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% do accord.require_transactional_ddl() %}

  {% set node = accord.tested_node() %}
  {% set records = accord.check_rules(node, this, accord.rules_in_play(accord.collect_rules(this, rules, contract_file))) %}
  {% do accord.remember(node, 'accord_records', records) %}
  {% set broken = records | selectattr('status', 'eq', 'fail') | rejectattr('group_key', 'defined') | list %}
  {% if broken %}
    {% set about = accord.describe_node(node) %}
    {% set lines = [] %}
    {% for record in broken %}
      {% do lines.append(accord.sentence(about, record)) %}
    {% endfor %}
    {% do exceptions.raise_compiler_error('accord: blocked ' ~ about.label ~ ', so readers keep the last good rows.\n' ~ lines | join('\n')) %}
  {% endif %}

  {# A later hook could change the rows, and then the tests must look again. #}
  {% if 'accord.block(' in post_hooks[-1].sql %}
    {% do accord.remember(node, 'accord_checked', records | map(attribute='rule_id') | list) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
