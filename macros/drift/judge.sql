{#
  A drift rule's results: the overall result, one for each group, and one for each value of a distribution that is kept
  as a baseline.
#}
{% macro judge_drift(rule, scope, rows) %}
  {% set compare = accord.compare_periods if rule.parameters.per else accord.compare_runs %}
  {% set comparisons = compare(rule, scope, accord.drift_observations(rule, rows)) %}
  {% set results, values = [], [] %}
  {% for group in comparisons | list | sort(case_sensitive=true) %}
    {% set result = accord.drift_result(rule, comparisons[group], group or none) %}
    {% do results.append(result) %}
    {% set kept = comparisons[group]['to_keep'] if rule.parameters.of == 'distribution' and result.series else none %}
    {% for value, count in (kept or {}).items() %}
      {% set row = accord.result(
        dict(rule, limit_text=none), 'kept-as-baseline', 'the rows with one value', breached=false, failures=0,
        measured=accord.number_text(count), series=result.series, group_key=tojson([group, value]) if group else value
      ) %}
      {# `record_end` mixes the secret key into this hash, since only the end of the run may create the key. #}
      {% do values.append(dict(row, plain_hash=value) if rule.private else row) %}
    {% endfor %}
  {% endfor %}
  {% if not rule.group_by %}
    {{ return(results + values) }}
  {% endif %}

  {% set own = accord.result_of_groups(rule, results) %}
  {% do own.update(series=rule.baseline.history.series) if 'history' in rule.baseline %}
  {% if not results | rejectattr('reason', 'eq', 'no-baseline') | list %}
    {% do own.update(reason='no-baseline', message='no baseline yet for any group, so nothing was compared') %}
    {% do own.update(is_news=true) %}
  {% endif %}
  {{ return([own] + results + values) }}
{% endmacro %}


{% macro drift_result(rule, compared, group) %}
  {% set given, name = rule.parameters, rule.parameters.statistic.name %}
  {% set now, is_distribution = compared.now, given.of == 'distribution' %}
  {% set used, labels = compared.labels | length, compared.labels | reverse | list %}
  {% set source -%}
    {%- if 'relation' in rule.baseline -%}
      {{ 'itself' if rule.baseline.relation is string else rule.baseline.relation.identifier }}
    {%- else -%}
      {{ used }} earlier {{ given.per or 'run' }}{{ '' if used == 1 else 's' }}
      {%- if used > 8 %} ({{ labels[0] }} to {{ labels[-1] }}){% elif used %} ({{ labels | join(', ') }}){% endif %}
    {%- endif -%}
  {%- endset %}
  {% set compared = dict(compared, used=used, source=source) %}
  {% set too_many = is_distribution and ([now or {}] + compared.earlier) | map('length') | max > 1000 %}

  {% if too_many %}
    {% set reason = 'too-many-values' %}
    {% set verdict = {'breached': true, 'message': name ~ " can't be judged, since it has more than 1,000 values."
      ~ ' Use `of: distinct`, or a coarser column'} %}
  {% elif not compared.is_finite %}
    {% set reason = 'no-value' %}
    {% set verdict = {'breached': true, 'message': name ~ ' has no value' ~ compared.when
      ~ ', since a row holds NaN or an infinity'} %}
  {% elif used < compared.needed %}
    {% set reason = 'baseline-lost' if compared.is_lost else 'no-baseline' %}
    {% set shown = '' if is_distribution or now is none or given.is_hidden else ' is ' ~ accord.rounded(now) %}
    {% set start = 'the table has lost its baseline: ' if compared.is_lost
      else 'no baseline yet, so nothing was compared: ' %}
    {% set verdict = {'breached': compared.is_lost, 'message': start ~ name ~ shown ~ compared.when
      ~ (', and there is no value in ' ~ source if 'relation' in rule.baseline
      else (', and' if shown else '') ~ ' has ' ~ source ~ ' of the ' ~ compared.needed ~ ' that it needs')} %}
  {% elif now is none %}
    {% set reason = 'group-gone' if group and not given.per else 'no-value' %}
    {% set verdict = {'breached': true, 'message': name ~ ' has no value' ~ compared.when ~ ', but had one in '
      ~ source ~ '. There are too few rows' ~ (' with a number' if given.statistic.shows_values else '')} %}
  {% else %}
    {% set verdict = accord.distance_verdict(rule, compared) if is_distribution
      else accord.change_verdict(rule, compared) %}
    {% set reason = 'beyond-limit' if verdict.breached else 'within-limit' %}
  {% endif %}

  {% set measured = verdict.get('distance') if is_distribution else now %}
  {% set numbers = [] %}
  {% for number in (measured, verdict.get('baseline'), verdict.get('lower'), verdict.get('upper')) %}
    {% do numbers.append(none if given.is_hidden else accord.number_text(number)) %}
  {% endfor %}
  {% set can_accept = 'history' in rule.baseline and compared.is_finite and not too_many
    and (given.per is not none or now is not none or group is not none) %}
  {{ return(accord.result(
    rule, reason, verdict.message, breached=verdict.breached, failures=1, measured=numbers[0], baseline=numbers[1],
    band=numbers[2:], series=rule.baseline.history.series if can_accept else none, group_key=group,
    is_news=verdict.breached or reason == 'no-baseline', can_accept=can_accept
  )) }}
{% endmacro %}


{% macro change_verdict(rule, compared) %}
  {% set given, limits, now = rule.parameters, rule.parameters.limits, compared.now %}
  {% set baseline, moves, distances = accord.median_of(compared.earlier), {}, [] %}
  {% for name in ('max_change', 'max_increase', 'max_decrease', 'min_change') if limits[name] is not none %}
    {% do moves.update({name: limits[name] * baseline | abs / 100 if name in limits.percentages else limits[name]}) %}
  {% endfor %}
  {% if limits.deviations is not none %}
    {% for value in compared.earlier %}
      {% do distances.append((value - baseline) | abs) %}
    {% endfor %}
    {#
      If most values are equal, their median distance is 0, and the mean distance is used. Each factor scales its
      distance to the standard deviation of normal data.
    #}
    {% set deviation = 1.4826 * accord.median_of(distances) or 1.2533 * distances | sum / distances | length %}
    {% do moves.update(deviations=limits.deviations * deviation) %}
  {% endif %}
  {% set floor, ends = moves.get('min_change', 0), [] %}
  {% for own, sign in (('max_decrease', -1), ('max_increase', 1)) %}
    {% set allowed = [moves.get('max_change'), moves.get('deviations'), moves.get(own)] | reject('none') | list %}
    {% do ends.append(baseline + sign * [allowed | min, floor] | max if allowed else none) %}
  {% endfor %}
  {# A sum of floats depends on the order of its rows, so `slack` ignores its last digits. #}
  {% set lower, upper, slack = ends[0], ends[1], 0.00000000001 * [now | abs, baseline | abs] | max %}
  {% set is_beyond = (lower is not none and now < lower - slack) or (upper is not none and now > upper + slack) %}
  {% set has_gone = now == 0 and (given.of == 'rows' or (rule.group_by and compared.is_empty)) %}
  {% set is_outage = has_gone and 0 not in compared.earlier and baseline | abs > floor + slack %}

  {% set message -%}
    {%- if given.is_hidden -%}
      {{ given.statistic.name }} (a private value){{ compared.when }} is {{ 'outside' if is_beyond else 'within' }}
      {{- ' the band around its baseline from ' ~ compared.source }}
    {%- else -%}
      {{ given.statistic.name }} is {{ accord.rounded(now) }}{{ compared.when }}, against
      {{- ' a median of' if compared.used > 1 }} {{ accord.rounded(baseline) }} in {{ compared.source }}
      {%- if is_outage and not is_beyond %}, none of which was empty
      {%- elif lower is none %}, which allows up to {{ accord.rounded(upper) }}
      {%- elif upper is none %}, which allows {{ accord.rounded(lower) }} or more
      {%- else %}, which allows {{ accord.rounded(lower) }} to {{ accord.rounded(upper) }}
      {%- endif -%}
    {%- endif -%}
  {%- endset %}
  {{ return({
    'breached': true if is_beyond or is_outage else false,
    'message': message, 'baseline': baseline, 'lower': lower, 'upper': upper,
  }) }}
{% endmacro %}


{% macro distance_verdict(rule, compared) %}
  {% set now, pooled, moves = compared.now, {}, [] %}
  {% for counts in compared.earlier %}
    {% for value, count in counts.items() %}
      {% do pooled.update({value: pooled.get(value, 0) + count}) %}
    {% endfor %}
  {% endfor %}
  {% set rows_now, rows_before = now.values() | sum, pooled.values() | sum %}
  {% for value in (now | list + pooled | list) | unique(case_sensitive=true) | sort(case_sensitive=true) %}
    {% set share, before = now.get(value, 0) / rows_now, pooled.get(value, 0) / rows_before %}
    {% do moves.append({'value': value, 'share': share, 'before': before, 'size': (share - before) | abs}) %}
  {% endfor %}
  {% set distance, limit = moves | map(attribute='size') | sum / 2, rule.parameters.limits.max_distance %}

  {% set largest = [] if rule.private else moves | selectattr('size') | sort(attribute='size', reverse=true) | list %}
  {% set message -%}
    {{ rule.parameters.statistic.name }}{{ compared.when }} is at a distance of {{ accord.rounded(distance) }}
    {{- ' from that in ' ~ compared.source }}
    {%- for move in largest[:3] -%}
      {{ '. Moved most: ' if loop.first else '; ' }}{{ modules.re.sub('[\\x00-\\x1f]', ' ', move.value) }}
      {{- ' from ' ~ accord.number_text((100 * move.before) | round(1)) }}%
      {{- ' to ' ~ accord.number_text((100 * move.share) | round(1)) }}%
    {%- endfor -%}
  {%- endset %}
  {{ return({'breached': distance > limit + 0.00000000001, 'message': message, 'distance': distance, 'upper': limit}) }}
{% endmacro %}


{# A number rounded for a message, with at least three significant digits. #}
{% macro rounded(number) %}
  {% set size = number | abs %}
  {% set decimals = 2 if size >= 10 else 4 if size >= 0.01 else 8 %}
  {{ return(accord.number_text(number if size < 0.000001 else number | round(decimals))) }}
{% endmacro %}
