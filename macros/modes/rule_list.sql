{#
  The lists of rules that `accord generate` writes for a combined scan, for block and for quarantine.
  An entry has `name` and `test`, maybe `line`, `severity`, `tags` and `needs`, and the test's arguments.
#}

{% macro collect_rules(relation, entries, contract_file=none) %}
  {% set rules = [] %}
  {% for entry in entries %}
    {% set arguments = dict(entry) %}
    {% set test = accord['test_' ~ arguments.pop('test', '')] %}
    {% if not test or 'name' not in entry %}
      {% do accord.refuse('scan', 'each rule needs `name` and a known `test`, got ' ~ entry ~ '. Run `accord generate`.') %}
    {% endif %}
    {% for key in ('name', 'line', 'severity', 'tags', 'needs') %}
      {% do arguments.pop(key, none) %}
    {% endfor %}
    {% set rule = test('/* accord: collect */ ' ~ relation, **arguments) %}
    {% do rule.update(
      name=entry.name,
      severity='monitor' if rule.monitor else entry.get('severity', 'error'),
      place=contract_file ~ ':' ~ entry.line if contract_file and 'line' in entry else none,
      tags=entry.get('tags', ()),
      needs=entry.get('needs') or ([entry.column_name.strip('"`')] if 'column_name' in entry else ()),
    ) %}
    {% do rules.append(rule) %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}


{# The rules that this run is about. One test can't be half excluded, so the tags are honoured here. #}
{% macro rules_in_play(rules) %}
  {% set excluded = (invocation_args_dict.get('exclude') or ()) | join(' ') | replace('tag:', '') %}
  {% set partial = accord.partial_build() %}
  {% set playing = [] %}
  {% for rule in rules if partial not in rule.get('idle_under', ()) and not rule.tags | select('in', excluded.split()) | list %}
    {% do playing.append(rule) %}
  {% endfor %}
  {{ return(playing) }}
{% endmacro %}


{# The records of all the rules. Those that can share a pass over the relation do. #}
{% macro check_rules(node, relation, rules) %}
  {% set rows = accord.filtered_rows(relation, none) %}
  {% set present = run_query('select * from ' ~ rows ~ ' where 1 = 0').column_names | map('lower') | list if rules else [] %}
  {% set records = [] %}
  {% set shared = [] %}
  {% for rule in rules %}
    {% set missing = rule.needs | map('lower') | reject('in', present) | list %}
    {% do accord.make_measurable(node, relation, rule) %}
    {% if missing %}
      {% set record = accord.record(dict(rule, says='column ' ~ missing | join(', ') ~ ' is missing', says_first=none), [1]) %}
      {% do records.append(dict(record, measured=none, series=none, can_accept=false)) %}
    {% elif rule.get('group_by') %}
      {% do records.extend(accord.measure_groups(relation, rule)) %}
    {% elif rule.get('screen') and rule.breach == 'measured > 0' and node.config.get('materialized') == 'view' %}
      {# A view is costly to read twice, so its pass also shows whether anything repeats at all. #}
      {% do shared.append(dict(rule, own_query=false, measured=rule.screen, exact=rule)) %}
    {% elif rule.get('own_query') %}
      {% do records.extend(accord.measure_together([rule], rows)) %}
    {% else %}
      {% do shared.append(rule) %}
    {% endif %}
  {% endfor %}

  {% set batch = namespace(rules=[], width=0, size=0) %}
  {% set widest, longest = accord.most_columns(), accord.most_characters() %}
  {% for rule in shared %}
    {% set width = 1 if rule.breach == 'measured > 0' else 3 + rule.get('parts', ()) | length %}
    {% do batch.rules.append(rule) %}
    {% set batch.width = batch.width + width %}
    {% set batch.size = batch.size + width * (rule.measured | length + (rule.filter or '') | length + 40) %}
    {% if loop.last or batch.width + 10 > widest or batch.size > longest %}
      {% do records.extend(accord.measure_together(batch.rules, rows)) %}
      {% set batch.rules = [] %}
      {% set batch.width = 0 %}
      {% set batch.size = 0 %}
    {% endif %}
  {% endfor %}
  {{ return(records) }}
{% endmacro %}


{% macro measure_together(rules, rows) %}
  {% set values = run_query(accord.measurement_sql(rules, rows, true)).rows[0] | list %}
  {% set records = [] %}
  {% set next = namespace(index=0) %}
  {% for rule in rules %}
    {% set width = 1 if rule.breach == 'measured > 0' else 3 %}
    {% set record = accord.record(rule, values[next.index:next.index + width]) %}
    {% if 'exact' in rule and record.breached %}
      {% do record.update(accord.measure_together([rule.exact], rows)[0]) %}
    {% elif rule.check == 'schema' and record.breached %}
      {% do record.update(message=run_query(rule.offenders).columns[-1].values() | join('; ')) %}
    {% endif %}
    {% do records.append(record) %}
    {% set next.index = next.index + width %}
  {% endfor %}
  {{ return(records) }}
{% endmacro %}
