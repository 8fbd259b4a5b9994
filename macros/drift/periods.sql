{# Drift with `per`: which periods make the baseline, where some of them have no rows. #}

{#
  The last whole period and the `count` periods before it, going back no further than an accepted period. Each has a
  `label`, and two SQL predicates: `is_within` and `is_before_end`.
#}
{% macro drift_periods(rule, scope, count) %}
  {% set given, time = rule.parameters, rule.parameters.time %}
  {% set question = ['periods', accord.running_node().unique_id, rule.name, count] | join(' ') %}
  {% set known = accord.store().warehouse_answers.get(question) %}
  {% if known %}
    {{ return(known) }}
  {% endif %}
  {% set can_ask = accord.can_query_ahead() or flags.WHICH == 'validate' %}
  {% set column = accord.stored_column(scope, time) if can_ask else {'kind': none} %}
  {% if column.kind == 'date' and given.per == 'hour' %}
    {% do accord.refuse('drift', time.column ~ ' is a date, which has no hours. Use `per: day`.') %}
  {% endif %}
  {% set is_bare = column.kind and (column.kind == 'whole') == (time.unit is not none) %}
  {% set value = time.column if is_bare else accord.instant_sql(time, 'first') %}

  {% set accepted = accord.recorded_runs(rule, scope) %}
  {% set earliest = accord.period_start(accepted[0].checked_at, given.per, 1, time.timezone) if accepted else none %}

  {% set periods = [] %}
  {% for start, end in accord.last_periods(given.per, count + 1, time.timezone, given.season) %}
    {% set bounds = [] %}
    {% for moment in (start, end) %}
      {% do bounds.append(
        accord.stored_literal(column, accord.stored_time(column, moment)).sql if is_bare
        else accord.moment_literal(moment)
      ) %}
    {% endfor %}
    {# When clocks go back, a column without a zone shows two hours as one. #}
    {% if bounds[0] != bounds[1] and (not periods or earliest is none or start >= earliest) %}
      {% set wall = accord.moment_text(start + accord.utc_offset(start, time.timezone)) %}
      {% do periods.append({
        'label': wall[:{'hour': 16, 'month': 7}.get(given.per, 10)],
        'is_within': '(' ~ value ~ ' >= ' ~ bounds[0] ~ ' and ' ~ value ~ ' < ' ~ bounds[1] ~ ')',
        'is_before_end': value ~ ' < ' ~ bounds[1],
      }) %}
    {% endif %}
  {% endfor %}
  {# The periods are cached, so that the query and its result mean the same periods although the clock moves on. #}
  {{ return(accord.remember('warehouse_answers', question, periods)) }}
{% endmacro %}


{# Compares the last whole period with earlier ones. drift/baseline.sql describes what it gives. #}
{% macro compare_periods(rule, scope, observed) %}
  {% set given, periods = rule.parameters, accord.drift_periods(rule, scope, rule.parameters.periods) %}
  {% set nothing, is_distribution = 0 if given.statistic.is_total else none, given.of == 'distribution' %}
  {% set has_gaps = not observed
    or observed.values() | map(attribute='filled') | map('length') | min < periods | length %}
  {% set past = accord.last_results(rule, scope, rule.baseline.history.series) if has_gaps or rule.group_by else {} %}
  {% do past.pop('', none) if rule.group_by %}

  {#
    If a period is empty, the rule looks further back. That tells an outage from a regular gap such as a weekend, and
    finds a baseline from before the outage.
  #}
  {% set has_gaps = has_gaps or past | list | reject('in', observed) | list %}
  {% set usual, reach = observed, [3 * given.periods, {'hour': 72, 'day': 28}.get(given.per, 0)] | max %}
  {% set periods = accord.drift_periods(rule, scope, reach) if has_gaps else periods %}
  {% if periods | length > given.periods + 1 %}
    {% set observed = accord.drift_observations(rule, run_query(accord.drift_sql(rule, scope, reach)).rows) %}
  {% endif %}
  {% set ages = accord.periods_since_first_row(rule, scope, periods) if has_gaps else none %}
  {% set is_accepted = has_gaps and accord.recorded_runs(rule, scope) %}

  {% set found = {} %}
  {% for group in (observed | list + past | list) | unique(case_sensitive=true) %}
    {% set seen, last = observed.get(group) or {'values': {}, 'filled': [], 'not_finite': []}, past.get(group) or {} %}
    {% set age = ages.get(group, 0) if has_gaps else periods | length %}
    {% set usually_empty = accord.usually_empty(seen.filled, age, given.season) if has_gaps else [] %}
    {% set places = range(1, age) | select('in', seen.filled + usually_empty) | list %}
    {% set places, earlier = places[:given.periods], [] %}
    {% if is_distribution %}
      {#
        The query pools the earlier periods. So the baseline is the usual periods if at least three have rows, and
        otherwise all periods of the longer look back.
      #}
      {% set own = usual.get(group) or {'filled': []} %}
      {% set pooled = own if own.filled | select | list | length >= 3 else seen %}
      {% set places = pooled.filled | select | sort %}
      {% set earlier = [pooled['values'][1]] if 1 in pooled['values'] else [] %}
    {% else %}
      {% set valued = [] %}
      {% for place in places if place not in seen.not_finite and seen['values'].get(place, nothing) is not none %}
        {% do valued.append(place) %}
        {% do earlier.append(seen['values'].get(place, nothing)) %}
      {% endfor %}
      {% set places = valued %}
    {% endif %}

    {% set was_empty = last['breached'] and last['measured'] in (none, '0') %}
    {% if was_empty and not seen.filled %}
      {# An outage that covers all the periods that were read must not be taken for a regular gap. #}
      {% set is_lost, places, earlier = true, [], [] %}
    {% elif places | length >= 3 or usually_empty %}
      {% set is_lost = false %}
    {% elif 0 not in seen.filled and seen.filled and age > 3 %}
      {# The judged period is empty, and without this outage there would be a baseline by now. #}
      {% set is_lost = true %}
    {% elif is_accepted and age == periods | length and age <= reach %}
      {# `accept` has dropped the older periods. #}
      {% set is_lost = false %}
    {% elif age < periods | length or age <= given.periods + 1 %}
      {#
        The table's first row is within the periods that were read. With `season`, the last result may be from another
        weekday, which has gaps of its own.
      #}
      {% set is_lost = last['had_baseline'] and (age <= 3 or not given.season) %}
    {% elif 0 in seen.filled %}
      {# Rows are back after an outage that was longer than the periods that were read. #}
      {% set is_lost = last['had_baseline'] and not was_empty %}
    {% else %}
      {# A long outage is still going on. The older rows show that a total had a baseline, even on the first run. #}
      {% set is_lost = last['had_baseline'] or (given.statistic.is_total and not is_accepted) %}
    {% endif %}

    {% set labels = [] %}
    {% for place in places %}
      {% do labels.append(periods[place].label) %}
    {% endfor %}
    {% if seen.filled or is_lost or not group %}
      {% do found.update({group: {
        'now': seen['values'].get(0, nothing), 'is_finite': 0 not in seen.not_finite, 'earlier': earlier,
        'labels': labels, 'needed': 3, 'is_empty': 0 not in seen.filled, 'is_lost': true if is_lost else false,
        'when': ' in the ' ~ {'week': 'week of'}.get(given.per, given.per) ~ ' ' ~ periods[0].label,
      }}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{#
  The periods that are regularly empty, as weekends may be, and not through an outage. Gaps count as regular if there
  are at least two earlier gaps, which together take an eighth of the time. With `season`, they also do if the table has
  hardly ever had a value at that point of the season.
#}
{% macro usually_empty(filled, age, season) %}
  {% set empty, stretches = range(age) | reject('in', filled) | list, [] %}
  {% if season and filled | select | list | length < 3 and age - 1 in empty and age - 2 in empty %}
    {{ return(empty) }}
  {% endif %}
  {% for place in empty %}
    {% do stretches[-1].append(place) if place - 1 in empty else stretches.append([place]) %}
  {% endfor %}
  {% set current = stretches[0] if 0 in empty else [] %}
  {% set earlier = empty | length - current | length %}
  {% if stretches | reject('eq', current) | list | length < 2 or 8 * earlier < age - current | length %}
    {{ return([]) }}
  {% endif %}
  {# A table with regular gaps can still have an outage: a gap that is over twice as long as any other. #}
  {% set lengths = stretches | map('length') | sort %}
  {% for stretch in stretches if stretch | length > 2 * lengths[-2] %}
    {{ return(empty | reject('in', stretch) | list) }}
  {% endfor %}
  {{ return(empty) }}
{% endmacro %}


{# By group, how many of the periods end after the group's first row. Earlier periods are not counted as gaps. #}
{% macro periods_since_first_row(rule, scope, periods) %}
  {# For an old table, finding one old row is enough. Only a young table, which is cheap, is read in full. #}
  {% set older = 'select 1 as one from ' ~ scope.rows ~ ' where ' ~ periods[-1].is_before_end ~ ' limit 1' %}
  {% if not rule.group_by and run_query(older).rows | list %}
    {{ return({'': periods | length}) }}
  {% endif %}
  {% set query %}
    select {{ rule.group_by or "'='" }} as group_key, max(case
      {%- for period in periods | reverse | list %}
      when {{ period.is_before_end }} then {{ loop.revindex }}
      {%- endfor %}
    end) as age
    from {{ scope.rows }}
    where {{ periods[0].is_before_end }}
    {{ 'group by 1' if rule.group_by }}
  {% endset %}
  {% set ages = {} %}
  {% for group, age in run_query(query).rows | map('list') %}
    {% do ages.update({group[1:].replace('\u0000', ''): age | string | int}) %}
  {% endfor %}
  {{ return(ages) }}
{% endmacro %}
