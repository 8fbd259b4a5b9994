{#
  Turns a rule from macros/rules/ into a dbt test's query. A rule is a mapping with `check` and one of:

    violation   a predicate that is true for an offending row of `accord_rows`
    offenders   a query for what offends, where that is not single rows
    measured    an aggregate over `accord_rows`; `breach` is a predicate over `measured` and `baseline`

  Aggregates come from `count_if` and `in_scope`, so that rules with different filters can share a scan.
  `own_query` keeps a rule out of that scan. `idle_under` lists the partial builds in which it means nothing.
#}
{% macro test_query(relation, rule, row_filter=none, tolerance=none, monitor=false, column_name='') %}
  {% if monitor is not boolean %}
    {% do accord.refuse(rule.check, '`monitor` must be true or false, got ' ~ monitor ~ '.') %}
  {% endif %}
  {% do rule.update(
    filter=none if row_filter is none else accord.sql_argument(rule.check, 'row_filter', row_filter),
    allowed=none if tolerance is none else accord.amount_argument(rule.check, 'tolerance', tolerance),
    monitor=monitor,
  ) %}
  {% if not execute %}
    {{ return('') }}
  {% elif '[]' in column_name %}
    {% do rule.update(violation=accord.for_any_item(column_name, rule.violation)) %}
  {% endif %}
  {# `collect_rules` calls the tests for their rules, so that arguments mean the same in every mode. #}
  {% if relation is string and relation.startswith('/* accord: collect */') %}
    {{ return(rule) }}
  {% elif 'idle_under' in rule and accord.partial_build() in rule.idle_under %}
    {{ return('-- accord.' ~ rule.check ~ ' stands down under --' ~ accord.partial_build() ~ '\n' ~ accord.no_rows()) }}
  {% endif %}

  {% set node = accord.tested_node() %}
  {% do rule.update(name=model.name, severity='monitor' if monitor else model.config.severity | lower) %}
  {% if model.name in node.get('accord_checked', ()) %}
    {{ return('-- on_breach: block has just checked this rule\n' ~ accord.no_rows()) }}
  {% elif 'measured' in rule or rule.allowed or monitor %}
    {{ return(accord.measured_query(node, relation, rule)) }}
  {% endif %}
  {{ return(accord.offenders_sql(relation, rule)) }}
{% endmacro %}


{% macro no_rows() %}
  {{ return('select * from (select 1 as idle) accord_idle where 1 = 0') }}
{% endmacro %}


{# The subquery also hides the alias that dbt gives a relation under --empty or a `where` config. #}
{% macro filtered_rows(relation, filter) %}
  {{ return('(select * from ' ~ accord.readable(relation) ~ (' where ' ~ filter if filter else '') ~ ') accord_rows') }}
{% endmacro %}


{% macro rows_of(check, relation, row_filter) %}
  {{ return(accord.filtered_rows(relation, none if row_filter is none else accord.sql_argument(check, 'row_filter', row_filter))) }}
{% endmacro %}


{% macro offenders_sql(relation, rule) %}
  {{ return(rule.get('offenders') or 'select *\nfrom ' ~ accord.filtered_rows(relation, rule.filter) ~ '\nwhere ' ~ rule.violation) }}
{% endmacro %}


{#
  A rule with a measured value runs its one query while the test is rendered. Its records ride in a
  comment of the test's SQL to `finish_run`, which reports and stores them.
#}
{% macro measured_query(node, relation, rule) %}
  {% set offenders = none if 'measured' in rule else accord.offenders_sql(relation, rule) %}
  {% do accord.make_measurable(node, relation, rule) %}
  {% set sql = accord.measurement_sql([rule], accord.filtered_rows(relation, rule.filter), false) %}
  {% set note = {} %}

  {% if accord.is_checking() and accord.reads_ephemeral() %}
    {% if rule.get('group_by') %}
      {% do accord.refuse(rule.check, "`group_by` can't read an ephemeral model. Make it a view.") %}
    {% endif %}
    {% do note.update(rule=rule, sql=sql) %}
  {% elif accord.is_checking() %}
    {% set records = accord.measure_groups(relation, rule) if rule.get('group_by') else [accord.record(rule, run_query(sql).rows[0])] %}
    {% do note.update(records=records) %}
    {% set sql = accord.outcomes_sql(records[1:] | selectattr('breached') | list or records[:1]) %}
  {% endif %}

  {% set breaches = 'from (' ~ sql ~ ') accord_outcome where ' ~ ('1 = 0' if rule.monitor else 'breached_1 = 1') %}
  {% if offenders %}
    {% set query = 'select * from (' ~ offenders ~ ') accord_offenders\nwhere exists (select 1 ' ~ breaches ~ ')' %}
  {% else %}
    {% set query = 'select ' ~ ('group_key, ' if 'records' in note and rule.get('group_by') else '')
      ~ 'measured_1 as measured, baseline_1 as baseline, ' ~ accord.text_literal(rule.limits) ~ ' as limits\n' ~ breaches %}
  {% endif %}
  {{ return(accord.note_comment(note) ~ '\n' ~ query) }}
{% endmacro %}


{% macro outcomes_sql(records) %}
  {% set rows = [] %}
  {% for record in records %}
    {% do rows.append([accord.text_literal(record.get('group_key') or ''), accord.number_literal(record.measured), accord.number_literal(record.baseline), record.breached | int]) %}
  {% endfor %}
  {{ return(accord.inline_rows(['group_key', 'measured_1', 'baseline_1', 'breached_1'], rows)) }}
{% endmacro %}


{# A comment counts towards a query's size, so a long note stays on the test's node where dbt allows that. #}
{% macro note_comment(note) %}
  {% set text = tojson(note) %}
  {% if text | length > accord.most_characters() %}
    {% set test = graph.nodes[model.unique_id] %}
    {% do accord.remember(test, 'accord_note', note) %}
    {% set text = '{}' if 'accord_note' in test else text %}
  {% endif %}
  {{ return('-- accord result: ' ~ text) }}
{% endmacro %}


{# Where a long statement is split. BigQuery and Trino take a million, and dbt adds a little of its own. #}
{% macro most_characters() %}
  {{ return(400000) }}
{% endmacro %}
