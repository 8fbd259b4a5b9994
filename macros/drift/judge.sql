{# A drift rule's results: its own and, where a distribution is kept as a baseline, one for each value. #}
{% macro judge_drift(rule, scope, rows) %}
  {% set given, name = rule.parameters, rule.parameters.statistic.name %}
  {% set compared = accord.drift_comparison(rule, scope, rows) %}
  {% set now, is_distribution = compared.now, given.of == 'distribution' %}
  {% set too_many = is_distribution and ([now or {}] + compared.earlier) | map('length') | max > 1000 %}
  {% set is_early = compared.used < compared.needed and compared.is_finite and not too_many %}

  {% if too_many %}
    {% set verdict = {'breached': true, 'message': name ~ " can't be judged, since it has more than 1,000 values."
      ~ ' Use `of: distinct`, or a coarser column'} %}
  {% elif not compared.is_finite %}
    {% set verdict = {'breached': true, 'message': name ~ ' has no value' ~ compared.when
      ~ ', since a row holds NaN or an infinity'} %}
  {% elif is_early %}
    {% set shown = '' if is_distribution or now is none or given.is_hidden else ' is ' ~ accord.rounded(now) %}
    {% set verdict = {'breached': false, 'message': 'no baseline yet, so nothing was compared: '
      ~ name ~ shown ~ compared.when ~ (', and there is no value in ' ~ compared.source if 'relation' in rule.baseline
      else (', and' if shown else '') ~ ' has ' ~ compared.source ~ ' of the ' ~ compared.needed ~ ' that it needs')} %}
  {% elif now is none %}
    {% set verdict = {'breached': true, 'message': name ~ ' has no value' ~ compared.when ~ ', but had one in '
      ~ compared.source ~ '. There are too few rows' ~ (' with a number' if given.statistic.shows_values else '')} %}
  {% else %}
    {% set verdict = accord.distance_verdict(rule, compared) if is_distribution
      else accord.change_verdict(rule, compared) %}
  {% endif %}

  {% set measured = verdict.get('distance') if is_distribution else now %}
  {% set numbers = [] %}
  {% for number in (measured, verdict.get('baseline'), verdict.get('lower'), verdict.get('upper')) %}
    {% do numbers.append(none if given.is_hidden else accord.number_text(number)) %}
  {% endfor %}
  {% set can_accept = 'history' in rule.baseline and compared.is_finite and not too_many
    and (given.per is not none or now is not none) %}
  {% set series = rule.baseline.history.series if can_accept else none %}
  {% set reason = 'too-many-values' if too_many else 'no-baseline' if is_early
    else 'no-value' if now is none else 'beyond-limit' if verdict.breached else 'within-limit' %}
  {% set results = [accord.result(
    rule, reason, verdict.message, breached=verdict.breached, failures=1, measured=numbers[0], baseline=numbers[1],
    band=numbers[2:], series=series, is_news=verdict.breached or is_early, can_accept=can_accept
  )] %}
  {% for value, count in (now if is_distribution and series and not given.per else {}).items() %}
    {% do results.append(accord.result(
      dict(rule, limit_text=none), 'kept-as-baseline', 'the rows with one value', breached=false, failures=0,
      measured=accord.number_text(count), series=series, group_key=value
    )) %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{% macro change_verdict(rule, compared) %}
  {% set given, limits, now = rule.parameters, rule.parameters.limits, compared.now %}
  {% set baseline, allowed, distances = accord.median_of(compared.earlier), [], [] %}
  {% if limits.max_change is not none %}
    {% do allowed.append(limits.max_change * baseline | abs / 100 if limits.is_percent else limits.max_change) %}
  {% endif %}
  {% if limits.deviations is not none %}
    {% for value in compared.earlier %}
      {% do distances.append((value - baseline) | abs) %}
    {% endfor %}
    {# If most values are equal, their median distance is 0. Both factors give the deviation of normal data. #}
    {% set deviation = 1.4826 * accord.median_of(distances) or 1.2533 * distances | sum / distances | length %}
    {% do allowed.append(limits.deviations * deviation) %}
  {% endif %}
  {% set room = allowed | min %}
  {# A sum of floats depends on the order of its rows, so its last digits are no change. #}
  {% set breached = (now - baseline) | abs > room + 0.00000000001 * [now | abs, baseline | abs] | max %}

  {% set message -%}
    {%- if given.is_hidden -%}
      {{ given.statistic.name }} (a private value){{ compared.when }} is {{ 'outside' if breached else 'within' }}
      {{- ' the band around its baseline from ' ~ compared.source }}
    {%- else -%}
      {{ given.statistic.name }} is {{ accord.rounded(now) }}{{ compared.when }}, against
      {{- ' a median of' if compared.used > 1 }} {{ accord.rounded(baseline) }} in {{ compared.source }}
      {{- ', which allows ' ~ accord.rounded(baseline - room) ~ ' to ' ~ accord.rounded(baseline + room) }}
    {%- endif -%}
  {%- endset %}
  {{ return({
    'breached': breached, 'message': message, 'baseline': baseline, 'lower': baseline - room, 'upper': baseline + room,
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


{# A number for a sentence, with three or more digits that count. #}
{% macro rounded(number) %}
  {% set size = number | abs %}
  {% set decimals = 2 if size >= 10 else 4 if size >= 0.01 else 8 %}
  {{ return(accord.number_text(number if size < 0.000001 else number | round(decimals))) }}
{% endmacro %}
