{#
  What a drift rule compares. An observation is a statistic, or a distribution's count for each value, or none.
  `compare_runs` and `compare_periods` both give, by group ('' without `group_by`):

  now      the observation that is judged, and `is_finite`, which is false if NaN or infinity left it without one
  is_empty whether the judged period or run has no rows
  when     the judged period in words, or nothing
  earlier  the observations that make the baseline, the latest first. Earlier periods' distributions are pooled.
  labels   the periods or runs that `earlier` comes from
  needed   how many earlier observations a baseline needs
  to_keep  for a distribution that is compared with earlier runs, what the history is to keep of `now`
  is_lost  whether there are too few earlier observations, although the rule once had a baseline
#}

{# From a drift rule's query, by group: the `values` by period, and the periods that are `filled` or `not_finite`. #}
{% macro drift_observations(rule, rows) %}
  {% set found = {} if rule.group_by else {'': {'values': {}, 'filled': [], 'not_finite': []}} %}
  {% for row in rows | map('list') %}
    {% set group = row[-1][1:].replace('\u0000', '') if rule.group_by else '' %}
    {% set seen = found.setdefault(group, {'values': {}, 'filled': [], 'not_finite': []}) %}
    {% set period, number = row[0] | string | int, none if row[1] is none else row[1] | string | float %}
    {% if rule.parameters.of != 'distribution' %}
      {% set is_finite = number is none or number <= '9e99' | float %}
      {% do seen['values'].update({period: number if is_finite else none}) %}
      {% do seen.not_finite.append(period) if not is_finite %}
      {% do seen.filled.append(period) if number is not none %}
    {% elif row[2] == 'all' %}
      {% do seen.filled.append(period) %}
    {% else %}
      {% set text = row[2][1:].replace('\u0000', '') %}
      {% set value = local_md5(text) if rule.private
        else text[:60] ~ '...' ~ local_md5(text)[:8] if text | length > 100 else text %}
      {% set counts = seen['values'].setdefault(period, {}) %}
      {% do counts.update({value: counts.get(value, 0) + number}) %}
    {% endif %}
  {% endfor %}
  {% if rule.group_by and (found | length > 1000 or rows | length >= 300000) %}
    {% do accord.refuse('drift', '`group_by` makes more than 1,000 groups, or too many values in them.'
      ~ ' Group by something coarser.') %}
  {% endif %}
  {{ return(found) }}
{% endmacro %}


{# Compares the relation with its earlier runs or, for `accord validate`, with another relation. #}
{% macro compare_runs(rule, scope, observed) %}
  {% set given, is_distribution = rule.parameters, rule.parameters.of == 'distribution' %}
  {% set nothing, past = 0 if given.statistic.is_total else none, {} %}
  {% set runs = [] if 'relation' in rule.baseline else accord.recorded_runs(rule, scope) %}
  {% set hash_key = accord.hash_key(of_baselines=true) if runs and is_distribution and rule.private else none %}
  {% for run in runs %}
    {% set by_group = {} %}
    {% for key, number in run.numbers.items() if number is not none %}
      {# Under `group_by`, the history keeps each value of a distribution under the JSON key ["group", "value"]. #}
      {% if is_distribution and (modules.re.match('[\\[]".*", ?".*"[\\]]$', key) if rule.group_by else key) %}
        {% set group, value = fromjson(key) if rule.group_by else ['', key] %}
        {# Earlier releases kept a sensitive value's plain hash, so the key is mixed in here. #}
        {% set value = 'k' ~ local_md5(hash_key ~ value) if rule.private and value[:1] != 'k' else value %}
        {% do by_group.setdefault(group, {}).update({value: number | float}) %}
      {% elif not is_distribution and (key if rule.group_by else not key) %}
        {% do by_group.update({key: number | float}) %}
      {% endif %}
    {% endfor %}
    {% for group, observation in by_group.items() %}
      {% do past.setdefault(group, {'earlier': [], 'labels': []}).earlier.append(observation) %}
      {% do past[group].labels.append(accord.moment_text(run.checked_at)[:16] ~ ' UTC') %}
    {% endfor %}
  {% endfor %}
  {#
    A group that appeared after the accepted run is compared with its own first value. Each result passes that value on
    as its `baseline`.
  #}
  {% set has_later_groups = runs and rule.group_by and rule.baseline.history.kept == 'first' and not is_distribution %}
  {% set last = accord.last_results(rule, scope, rule.baseline.history.series) if has_later_groups else {} %}
  {% for group, result in last.items() if group and group not in past and (result.baseline or result.measured) %}
    {% do past.update({group: {'earlier': [(result.baseline or result.measured) | float], 'labels': ['its first']}}) %}
  {% endfor %}
  {# One accepted run is enough for a baseline, except under `deviations`, which needs a spread. #}
  {% set is_settled = 'relation' in rule.baseline or rule.baseline.history.kept == 'first'
    or runs | selectattr('is_accepted') | list %}

  {% set found = {} %}
  {% for group in (observed | list + past | list) | unique(case_sensitive=true) %}
    {% set seen = observed.get(group) or {'values': {}, 'not_finite': []} %}
    {% set own = past.get(group) or {'earlier': [], 'labels': []} %}
    {% if 'relation' in rule.baseline and seen['values'].get(1, none if group else nothing) is not none %}
      {% set own = {'earlier': [seen['values'].get(1, nothing)], 'labels': ['']} %}
    {% endif %}
    {% set now = seen['values'].get(0, nothing) %}
    {% set keyed = {} %}
    {% for value, count in (now.items() if now and runs and is_distribution and rule.private else []) %}
      {% do keyed.update({'k' ~ local_md5(hash_key ~ value): count}) %}
    {% endfor %}
    {# A group whose absence has been accepted is no longer judged. #}
    {% if group in observed or own.earlier | select | list %}
      {% do found.update({group: dict(
        own, now=keyed or now, to_keep=now, is_finite=0 not in seen.not_finite, when='', is_lost=false,
        is_empty=group not in observed, needed=1 if is_settled and given.limits.deviations is none else 3
      )}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{#
  The history keeps a distribution's sensitive values as hashes. A plain hash could be reversed by guessing, so each is
  mixed with a random key from the table `accord_keys`. Returns that key, or none. With `makes`, a missing key is
  created.
#}
{% macro hash_key(of_baselines=false, makes=false) %}
  {% set table = accord.own_table('accord_keys', of_baselines) %}
  {% if makes and not accord.hash_key() %}
    {% do accord.prepare_table(table, none) %}
    {# The warehouse generates the key, so that it appears in no log. #}
    {% call statement('accord_make_key', auto_begin=true) %}
      insert into {{ table.relation }} (format_version, written_at, hash_key)
      select {{ table['format'] }}, {{ accord.moment_literal(accord.utc_now(is_real=true)) }},
        {{ dbt.concat(["'k'"] + [accord.as_text(accord.dialect().random_number)] * 3) }}
    {% endcall %}
    {% do adapter.commit() %}
    {% do accord.remember('own_tables', table.relation | string, {'missing': []}) %}
  {% endif %}
  {% set keys = accord.stored_rows(table) %}
  {% set first = 'select hash_key from ' ~ keys ~ ' accord_keys order by written_at, hash_key limit 1' %}
  {{ return(run_query(first).rows | map('first') | first | default(none) if keys else none) }}
{% endmacro %}
