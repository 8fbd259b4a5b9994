{#
  `on_breach: quarantine`. Each of the two models has a query that stands alone, for `dbt show` and the docs. In a
  build, the relation is read and judged once, and both models take their rows from that result.
#}

{#
  The query of the `valid` or the `rejected` model. `rules` is {ids, of}: the ids of the rules that reject rows, and the
  resource whose tests state them.
#}
{% macro quarantined_rows(half, relation, rules) %}
  {% if not execute %}
    {{ return('select * from ' ~ relation) }}
  {% elif 'nodes' not in graph %}
    {% do accord.refuse('quarantine', "dbt hides the contract's rules from a unit test of a quarantine model."
      ~ ' Remove the unit test, and try the rows with `accord validate`, which splits them by the same rules.') %}
  {% endif %}
  {% set node, stated = graph.nodes.get(rules.of) or graph.sources[rules.of], {} %}
  {% for test in accord.generated_tests(node.unique_id) %}
    {% for entry in accord.entries_of(test) if 'rejects_as' in entry %}
      {% do stated.update({accord.text_argument('quarantine', 'rejects_as', entry.rejects_as): entry}) %}
    {% endfor %}
  {% endfor %}
  {% set scope, rejecting = {'node': node, 'relation': relation}, [] %}
  {% for id in rules.ids %}
    {% if id not in stated %}
      {% do accord.refuse('quarantine', model.name ~ ' needs the rule ' ~ id ~ ', but dbt has no test for it.'
        ~ " Switch Accord's tests on again, and run `accord generate`.") %}
    {% endif %}
    {% for rule in accord.listed_rules(accord.without_excluded([stated[id]], node), scope)
        if not rule.entry['is_excused'] %}
      {% do rejecting.append(dict(rule, name=id)) %}
    {% endfor %}
  {% endfor %}

  {% set split = accord.quarantine_split(relation, rejecting) %}
  {% set violations, from_rows = split.violations, '\nfrom ' ~ split.rows %}
  {% set judged = 'select accord_rows.*, ' ~ violations ~ ' as accord_violations' ~ from_rows %}
  {% set query = 'select accord_rows.*' ~ from_rows ~ '\nwhere ' ~ violations ~ " = ''" if half == 'valid'
    else 'select *\nfrom (\n' ~ judged ~ "\n) accord_judged\nwhere accord_violations <> ''" %}
  {% do accord.store().splits.setdefault(model.unique_id, {}).update(query=query, judged=judged) %}
  {{ return(query) }}
{% endmacro %}


{#
  The pre-hook of both models. The rejected model is built first, and hands the judged rows to the valid model. If the
  valid model is built alone, it judges the rows itself, and rewrites the rejected table too.
#}
{% macro split_rows(valid, rejected) %}
  {% if not accord.is_checking() or model.resource_type != 'model' %}
    {{ return('') }}
  {% endif %}
  {% set build, splits, prefix = accord.audited_build(), accord.store().splits, 'model.' ~ model.package_name ~ '.' %}
  {% do build.update(has_begun=true) %}
  {% set own = splits.get(model.unique_id) or {} %}
  {% if not own['query'] or own.query not in compiled_code %}
    {% do accord.refuse_without_store() %}
  {% endif %}
  {% set judged, is_rejected = compiled_code.replace(own.query, own.judged), " where accord_violations <> ''" %}

  {% if model.name == rejected %}
    {% if prefix ~ valid in selected_resources and not build.is_protected %}
      {% set staged = accord.stage('staged', judged, is_models=true, is_lasting=true) %}
      {% do build.update(replacement='select * from ' ~ staged ~ is_rejected) %}
      {% do splits.setdefault(prefix ~ valid, {}).update(handed=staged) %}
    {% endif %}
    {{ return('') }}
  {% endif %}

  {% set staged = own['handed'] or accord.stage('staged', judged, is_models=true) %}
  {% do build.tables.append(staged) if own['handed'] %}
  {% set names, quoted = accord.column_names(staged), [] %}
  {% for name in names[:-1] %}
    {% do quoted.append(adapter.quote(name)) %}
  {% endfor %}
  {% set columns = quoted | join(', ') %}
  {% do build.update(replacement='select ' ~ columns ~ ' from ' ~ staged ~ " where accord_violations = ''") %}

  {% if own['handed'] or accord.partial_build() %}
    {{ return('') }}
  {% endif %}

  {#
    If the rejected table is a view, `dbt clone` made it, and writing through it would change another target's table.
  #}
  {% set node, query = graph.nodes[prefix ~ rejected], 'select * from ' ~ staged ~ is_rejected %}
  {% set old, table = accord.relation_of(node), this.incorporate(path={'identifier': node.alias}, type='table') %}
  {% set is_reusable = old is not none and old.is_table
    and accord.column_names(old) | map('lower') | list == names | map('lower') | list %}
  {% if is_reusable %}
    {% for sql in accord.dialect().overwrite_sql %}
      {% call statement('accord_renew', auto_begin=true) %}{{ sql.format(relation=old, query=query) }}{% endcall %}
    {% endfor %}
  {% elif config.get('location_root') or node.schema != model.schema %}
    {% do accord.refuse('quarantine', rejected ~ " can't be made from here. Build it together with " ~ valid ~ '.') %}
  {% else %}
    {% do adapter.drop_relation(old) if old is not none %}
    {% call statement('accord_renew', auto_begin=true) %}{{ create_table_as(false, table, query) }}{% endcall %}
    {% do adapter.cache_added(table) %}
  {% endif %}
  {% do apply_grants(old if is_reusable else table, config.get('grants'), should_revoke=false) %}
  {{ return('') }}
{% endmacro %}


{# `violations` is SQL for the names of the rules that a row breaks, and `rows` the from clause that it needs. #}
{% macro quarantine_split(relation, rules) %}
  {# Some warehouses limit the number of arguments to `concat`. #}
  {% set rows, batches = [accord.rows_sql(relation)], [] %}
  {% for batch in rules | batch(50) %}
    {% set parts = [] %}
    {% for rule in batch %}
      {% set violation = rule.violation %}
      {% if violation is none %}
        {% set join, violation = accord.parent_join(rule, relation, 'accord_parent_' ~ rows | length) %}
        {% do rows.append(join) %}
      {% endif %}
      {% set part %}
    case
      {%- if rule.filter %}
      when case when {{ rule.filter }} then 0 else 1 end = 1 then ''
      {%- endif %}
      when {{ violation }} then {{ accord.text_literal(', ' ~ rule.name) }}
      else ''
    end
      {%- endset %}
      {% do parts.append(part) %}
    {% endfor %}
    {% do batches.append('(' ~ dbt.concat(parts) ~ ')') %}
  {% endfor %}
  {% set violations = 'substring(' ~ dbt.concat(batches) ~ ', 3)' if batches else accord.as_text("''") %}
  {{ return({'violations': violations, 'rows': rows | join('\n')}) }}
{% endmacro %}


{#
  (join, violation) for `references`, whose subquery some warehouses take only in a where clause. The join is to the
  relation's own distinct keys that have a parent. A join to the parent could repeat a row, since both '1' and '01'
  equal 1.
#}
{% macro parent_join(rule, relation, alias) %}
  {% set key = rule.parameters.key %}
  {% set join -%}
    left join (
      select distinct
        {%- for column in key %}
        accord_rows.{{ column }} as accord_key_{{ loop.index }}{{ ',' if not loop.last }}
        {%- endfor %}
      from {{ accord.rows_sql(relation) }}
      where exists ({{ rule.parameters.parent_rows }})
    ) {{ alias }}
    {%- for column in key %}
      {{ 'on' if loop.first else 'and' }} {{ alias }}.accord_key_{{ loop.index }} = accord_rows.{{ column }}
    {%- endfor %}
  {%- endset %}
  {% set violation -%}
    ({% for column in key %}accord_rows.{{ column }} is not null and {% endfor %}{{ alias }}.accord_key_1 is null)
  {%- endset %}
  {{ return([join, violation]) }}
{% endmacro %}
