{#
  The name of a series of comparable numbers in the history. Numbers are comparable when they share a relation, a filter
  and everything in `about`. A change of limits keeps the series.
#}
{% macro series_name(kind, check, row_filter, about) %}
  {% set filter = none if row_filter is none else accord.text_argument(check, 'row_filter', row_filter) %}
  {% set config_filter = (accord.running_node().get('config') or {}).get('where') %}
  {% set narrowed_by = ([filter, config_filter] + about) | select | map('trim') | join('\n') %}
  {{ return(kind ~ ':' ~ local_md5(narrowed_by) if narrowed_by else kind) }}
{% endmacro %}


{# By group ('' for none), the median of the recorded counts. #}
{% macro recorded_baselines(rule, scope) %}
  {% set counts, medians = {}, {} %}
  {% for run in accord.recorded_runs(rule, scope) %}
    {% for group, count in run.numbers.items() %}
      {% do counts.setdefault(group, []).append(count | float) %}
    {% endfor %}
  {% endfor %}
  {% for group, found in counts.items() %}
    {% do medians.update({group: accord.number_text(accord.median_of(found))}) %}
  {% endfor %}
  {{ return(medians) }}
{% endmacro %}


{#
  The runs that make a rule's baseline, the latest first, back to the latest accepted run. Each has its `checked_at`,
  `is_accepted`, and its `numbers` by group. The rule's `baseline.history` says which:

  series           from `series_name`
  runs             how many
  kept             `good` runs, the default, which had no breach; `all`; only `accepted` ones; or the `first`, until one
                   is accepted
  is_own           true for this target's runs, even where `accord_baseline_schema` names another history
  before_today     true to leave out today's (UTC), unless they are accepted
  season           week or day, for only the runs on this weekday or in this hour (UTC)
  counts_monitors  true if a breach of a rule with severity `monitor` also keeps a run from being `good`
#}
{% macro recorded_runs(rule, scope) %}
  {% set wanted = rule.baseline.history %}
  {% set kept, season = wanted.get('kept', 'good'), wanted.get('season') %}
  {% set rows = accord.past_rows(rule, scope, none if wanted.get('is_own') else wanted.series, kept != 'accepted') %}
  {% if not rows %}
    {{ return([]) }}
  {% endif %}

  {% set now = accord.utc_now() %}
  {#
    A count that breached one rule is no baseline for the other rules on that series. But a count that only caused a
    warning is still a baseline for rules with severity `error`.
  #}
  {% set spoilers = "'error', 'warn'" if rule.severity == 'warn' or 'warn_until' in rule.entry else "'error'" %}
  {% set spoilers = "'error', 'warn', 'monitor'" if wanted.get('counts_monitors') and rule.severity == 'monitor'
    else spoilers %}
  {% set cycle = accord.season_cycle(season, 'checked_at') %}
  {% set query %}
    with counts as (
      select *
      from {{ rows }} history
      where (series = {{ accord.text_literal(wanted.series) }} or rule_id = 'build')
        {%- if kept == 'accepted' %}
        and status = 'accepted'
        {%- elif season %}
        and (status = 'accepted' or {{ cycle.sql }} = {{ now // cycle.step % cycle.steps }})
        {%- endif %}
        {%- if wanted.get('before_today') %}
        and (status = 'accepted' or checked_at < {{ accord.moment_literal(accord.period_start(now, 'day', 0, 'UTC')) }})
        {%- endif %}
    ),
    runs as (
      select invocation_id, max(checked_at) as checked, max(written_at) as written,
        max(case when status = 'accepted' then 1 else 0 end) as accepted,
        max(case when breached and severity in ({{ spoilers }}) then 1 else 0 end) as is_spoilt,
        max(case when rule_id = 'build' then 1 else 0 end) as has_build,
        max(case when reason = 'built-untested' then 1 else 0 end) as awaits_tests
      from counts
      group by invocation_id
      having count(series) > 0
    ),
    good_runs as (
      select *
      from (select runs.*, lead(has_build) over (order by written) as next_has_build from runs) accord_runs
      {#- `block` counts the rows in `dbt run`, and the next `dbt test` counts them again. The two are one run. #}
      where (awaits_tests = 0 or coalesce(next_has_build, {{ 0 if flags.WHICH == 'test' else 1 }}) = 1)
      {%- if kept != 'all' %}
        and is_spoilt = 0
      {%- endif %}
      {%- if kept == 'first' %}
      order by accepted desc, case when accepted = 1 then written end desc, checked, written
      {%- else %}
      order by checked desc, written desc
      {%- endif %}
      limit {{ wanted.runs }}
    )
    select invocation_id, {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key,
      max(measured) as counted, accepted, checked
    from counts join good_runs using (invocation_id)
    where series is not null
    group by 1, 2, accepted, checked, written
    order by checked desc, written desc, invocation_id
  {% endset %}

  {% set runs = [] %}
  {% for id, key, number, accepted, checked in run_query(query).rows | map('list') %}
    {% if not runs or (runs[-1].id != id and not runs[-1].is_accepted) %}
      {% do runs.append({
        'id': id, 'checked_at': accord.parse_moment(checked, 'UTC'), 'is_accepted': accepted == 1, 'numbers': {},
      }) %}
    {% endif %}
    {% do runs[-1].numbers.update({key[1:]: none if number is none else number | string}) if runs[-1].id == id %}
  {% endfor %}
  {#
    `accord accept` discards the earlier runs of every weekday, but its number is a baseline only for its own weekday.
  #}
  {% set is_off_season = season and runs and (runs[-1].checked_at // cycle.step - now // cycle.step) % cycle.steps %}
  {{ return(runs[:-1] if is_off_season else runs) }}
{% endmacro %}


{#
  By group ('' for none), a rule's last result: what it `measured` against which `baseline`, and whether it
  `had_baseline` and was `breached`. It is left out if `accord accept` has run since, or if it belongs to another
  `series`.
#}
{% macro last_results(rule, scope, series) %}
  {% set rows, found = accord.past_rows(rule, scope), {} %}
  {% set query %}
    select {{ dbt.concat(["'='", "coalesce(group_key, '')"]) }} as found_key, measured, baseline, upper_limit, reason,
      case when breached then 1 else 0 end as is_breached
    from (
      select history.*, rank() over (order by written_at desc) as recency
      from {{ rows }} history
      where rule_id = {{ accord.text_literal(rule.name) }} and status in ('pass', 'warn', 'fail', 'accepted')
    ) accord_results
    where recency = 1 and status <> 'accepted'
      and (series is null or series = {{ accord.text_literal(series) }})
  {% endset %}
  {% for key, measured, baseline, upper, reason, is_breached
      in (run_query(query).rows | map('list') if rows else []) %}
    {% do found.update({key[1:]: {
      'measured': accord.number_text(measured), 'baseline': accord.number_text(baseline), 'breached': is_breached == 1,
      'had_baseline': reason != 'no-baseline' if reason else baseline is not none or upper is not none,
    }}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A season as {step, steps, sql}: a week has 7 steps of one day. `sql` gives the step in which `column` falls. #}
{% macro season_cycle(season, column) %}
  {% set seconds, steps = [3600, 24] if season == 'day' else [86400, 7] %}
  {% set elapsed = 'floor(' ~ accord.seconds_between(accord.moment_literal(0), column) ~ ' / ' ~ seconds ~ ')' %}
  {{ return({
    'step': seconds * 1000000,
    'steps': steps,
    'sql': 'mod(cast(' ~ elapsed ~ ' as ' ~ dbt.type_bigint() ~ '), ' ~ steps ~ ')',
  }) }}
{% endmacro %}
