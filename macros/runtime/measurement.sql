{# Measuring rules, one or many to a query, and the record of each outcome. #}

{# The value for rows within the rule's filter, else NULL. `measurement_sql` fills the filter in. #}
{% macro in_scope(expression) %}
  {{ return('case when /* scope */ then ' ~ expression ~ ' end') }}
{% endmacro %}


{% macro count_if(predicate=none) %}
  {{ return('count(case when /* scope */ then ' ~ ('case when ' ~ predicate ~ ' then 1 end' if predicate else '1') ~ ' end)') }}
{% endmacro %}


{# Gives every rule `measured` and `limits`, and looks up a baseline that comes from history. #}
{% macro make_measurable(node, relation, rule) %}
  {% if 'history' in rule %}
    {% set baselines = accord.recorded_baselines(node, rule) %}
    {% do rule.update(baselines=baselines, baseline=none if rule.get('group_by') else baselines.get('')) %}
  {% elif 'measured' not in rule %}
    {% set allowed = rule.allowed %}
    {% set in_rows = 'violation' in rule and not rule.get('own_query') %}
    {% do rule.update(
      counts_rows=true,
      own_query=not in_rows,
      offenders=none if in_rows else accord.offenders_sql(relation, rule),
      limits=(rule.limits ~ ', ' if rule.get('limits') else '') ~ ('tolerance ' ~ allowed.text if allowed else 'no offending row'),
      says='{measured} offending' ~ (' in {baseline} rows' if allowed and allowed.percent else ''),
      breach=accord.exceeds('measured', allowed, 'baseline') if allowed else 'measured > 0',
    ) %}
    {% do rule.update(measured=accord.count_if(rule.violation) if in_rows else rule.get('counted') or '(select count(*) from (' ~ rule.offenders ~ ') accord_offenders)') %}
    {% if allowed and allowed.percent %}
      {% do rule.update(baseline=accord.count_if() if in_rows else '(select count(*) from ' ~ accord.filtered_rows(relation, rule.filter) ~ ')') %}
    {% endif %}
  {% endif %}
{% endmacro %}


{#
  One row with measured_N, baseline_N and breached_N for the Nth rule. When `shared`, each rule's filter
  goes inside its aggregates, and a plain count has only measured_N. A rule's `parts` are aggregates
  that its baseline names as accord_part_1 and so on.
#}
{% macro measurement_sql(rules, rows, shared, group=none) %}
  {% set inner = [group ~ ' as group_key'] if group else [] %}
  {% set outer = [] %}
  {% for rule in rules %}
    {% set n = loop.index %}
    {% set aggregates = [rule.measured ~ ' as measured_' ~ n] %}
    {% do outer.append('measured_' ~ n) %}
    {% if not shared or rule.breach != 'measured > 0' %}
      {% set baseline = 'baseline_' ~ n if rule.get('baseline') else 'cast(null as ' ~ dbt.type_int() ~ ')' %}
      {% if 'parts' in rule %}
        {% set baseline = '(' ~ rule.baseline.replace('accord_part_', 'part_' ~ n ~ '_') ~ ')' %}
        {% for part in rule.parts %}
          {% do aggregates.append(part ~ ' as part_' ~ n ~ '_' ~ loop.index) %}
        {% endfor %}
      {% elif rule.get('baseline') %}
        {% do aggregates.append(rule.baseline ~ ' as baseline_' ~ n) %}
      {% endif %}
      {% set breach = rule.breach.replace('measured', 'measured_' ~ n).replace('baseline', baseline) %}
      {% do outer.append(baseline ~ ' as baseline_' ~ n ~ ', case when ' ~ breach ~ ' then 1 else 0 end as breached_' ~ n) %}
    {% endif %}
    {% set filter = rule.filter if shared else none %}
    {% set sql = aggregates | join(', ') %}
    {% set sql = sql if filter else sql.replace('count(case when /* scope */ then 1 end)', 'count(*)') %}
    {% do inner.append(sql.replace('/* scope */', filter or '1 = 1')) %}
  {% endfor %}
  {{ return('select ' ~ (outer + ['group_key'] if group else outer) | join(',\n  ') ~ '\nfrom (\n  select ' ~ inner | join(',\n    ')
    ~ ('' if rules[0].get('own_query') else '\n  from ' ~ rows) ~ ('\n  group by 1' if group else '') ~ '\n) accord_measures') }}
{% endmacro %}


{# `values` holds measured and, unless the rule is a plain count, baseline and breached. #}
{% macro record(rule, values) %}
  {% set plain = values | length == 1 %}
  {% set breached = values[0] > 0 if plain else values[2] == 1 %}
  {% set measured = values[0] | int | string if plain else accord.number_text(values[0]) %}
  {% set baseline = none if plain else accord.number_text(values[1]) %}
  {% set first = rule.get('says_first') and baseline is none %}
  {% set says = rule.says_first if first else rule.get('says_null') or rule.says if measured is none else rule.says %}
  {% set private = rule.get('private') %}
  {% set status = 'pass' if rule.monitor or not breached else 'warn' if rule.severity == 'warn' else 'fail' %}
  {{ return({
    'rule_id': rule.name,
    'check_name': rule.check,
    'severity': rule.severity,
    'status': status,
    'breached': breached,
    'failures': 0 if status == 'pass' else measured | int if rule.get('counts_rows') else 1,
    'measured': none if private else measured,
    'baseline': baseline,
    'limits': rule.limits,
    'series': rule.get('series'),
    'message': says.replace('{measured}', '(a private value)' if private else measured | string).replace('{baseline}', baseline | string),
    'place': rule.get('place'),
    'is_news': first,
    'can_accept': 'series' in rule,
  }) }}
{% endmacro %}


{# Values travel as text, since a comment can hold no Decimal. #}
{% macro number_text(value) %}
  {{ return(none if value is none else modules.re.sub('[.]0*$|([.][0-9]*[1-9])0+$', '\\1', ('0' if value == 0 and value is not boolean else value) | string)) }}
{% endmacro %}


{% macro number_literal(text) %}
  {{ return('cast(' ~ (text if accord.is_number_text(text) else 'null') ~ ' as ' ~ accord.double_type() ~ ')') }}
{% endmacro %}
