{# What a drift rule compares. An observation is a statistic, or a distribution's count for each value, or none. #}

{#
  rows  what the rule's query gave

  now      the observation that is judged, and `is_finite`, which is false if NaN or infinity left it without one
  when     its period in words, or nothing
  earlier  the observations that make the baseline, the latest first. Earlier periods' distributions come as one.
  used     how many periods or runs those are, and `source`, the same in words
  needed   how many there must be
#}
{% macro drift_comparison(rule, scope, rows) %}
  {% set given = rule.parameters %}
  {% set observed, filled, not_finite = accord.drift_observations(rule, rows) %}
  {% set nothing = 0 if given.statistic.is_total else none %}
  {% set found = {'now': observed.get(0, nothing), 'is_finite': 0 not in not_finite, 'when': '', 'needed': 3} %}
  {% set earlier, labels = [], [] %}

  {% if given.per %}
    {% set periods = accord.drift_periods(rule, scope) %}
    {% set begun = accord.periods_since_first_row(periods, filled, scope) if nothing == 0 else periods | length %}
    {% for period in periods[1:begun] %}
      {% set value = observed.get(loop.index, nothing) %}
      {% if (loop.index in filled if given.of == 'distribution' else value is not none) %}
        {% do earlier.append(value) if value is not none %}
        {% do labels.append(period.label) %}
      {% endif %}
    {% endfor %}
    {% do found.update(when=' in the ' ~ {'week': 'week of'}.get(given.per, given.per) ~ ' ' ~ periods[0].label) %}

  {% elif 'relation' in rule.baseline %}
    {% set other = observed.get(1, nothing) %}
    {% set name = 'itself' if rule.baseline.relation is string else rule.baseline.relation.identifier %}
    {% set earlier = [] if other is none else [other] %}
    {{ return(dict(found, earlier=earlier, used=earlier | length, source=name, needed=1)) }}

  {% else %}
    {% set runs = accord.recorded_runs(rule, scope) %}
    {% for run in runs %}
      {% set counts = {} %}
      {% for value, count in run.numbers.items() if value %}
        {% do counts.update({value: count | float}) %}
      {% endfor %}
      {% do earlier.append(counts if given.of == 'distribution' else run.numbers[''] | float) %}
      {% do labels.append(accord.moment_text(run.checked_at)[:16] ~ ' UTC') %}
    {% endfor %}
    {# What a person has accepted is a baseline by itself, though it has no spread. #}
    {% set is_settled = rule.baseline.history.kept == 'first' or runs | selectattr('is_accepted') | list %}
    {% do found.update(needed=1) if is_settled and given.limits.deviations is none %}
  {% endif %}

  {% set used, labels = labels | length, labels | reverse | list %}
  {% set source -%}
    {{ used }} earlier {{ given.per or 'run' }}{{ '' if used == 1 else 's' }}
    {%- if used > 8 %} ({{ labels[0] }} to {{ labels[-1] }}){% elif used %} ({{ labels | join(', ') }}){% endif %}
  {%- endset %}
  {{ return(dict(found, earlier=earlier, used=used, source=source)) }}
{% endmacro %}


{# The observations by period, the periods that have rows, and those with NaN or infinity. #}
{% macro drift_observations(rule, rows) %}
  {% set observed, filled, not_finite = {}, [], [] %}
  {% for row in rows %}
    {% set period, number = row[0] | string | int, none if row[1] is none else row[1] | string | float %}
    {% if rule.parameters.of != 'distribution' %}
      {% do not_finite.append(period) if number is not none and number > '9e99' | float %}
      {% do observed.update({period: none if period in not_finite else number}) %}
      {% do filled.append(period) %}
    {% elif row[2] == 'all' %}
      {% do filled.append(period) %}
    {% else %}
      {% set text = row[2][1:].replace('\u0000', '') %}
      {% set value = local_md5(text) if rule.private
        else text[:60] ~ '...' ~ local_md5(text)[:8] if text | length > 100 else text %}
      {% set counts = observed.setdefault(period, {}) %}
      {% do counts.update({value: counts.get(value, 0) + number}) %}
    {% endif %}
  {% endfor %}
  {{ return([observed, filled, not_finite]) }}
{% endmacro %}


{# How many of the periods end after the table's first row. Those before it are no part of its past. #}
{% macro periods_since_first_row(periods, filled, scope) %}
  {% set known = (filled + [0]) | max + 1 %}
  {% set empty = periods[known:] | map(attribute='is_before_end') | list %}
  {# One row settles it for an old table, and a young one is cheap to read. #}
  {% if not empty or run_query('select 1 as one from ' ~ scope.rows ~ ' where ' ~ empty[-1] ~ ' limit 1').rows | list %}
    {{ return(periods | length) }}
  {% endif %}
  {% set query %}
    select coalesce(max(case
      {%- for is_before_end in empty | reverse | list %}
      when {{ is_before_end }} then {{ loop.revindex }}
      {%- endfor %}
    end), 0) as begun
    from {{ scope.rows }}
    where {{ empty[0] }}
  {% endset %}
  {{ return(known + run_query(query).rows[0][0] | string | int) }}
{% endmacro %}
