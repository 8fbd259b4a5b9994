{# Numbers are comparable when they share a relation, a filter and all that is in `about`. Limits may change freely. #}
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
  The runs that make a rule's baseline, the latest first, back to the latest accepted one. Each has its `checked_at`,
  `is_accepted`, and its `numbers` by group. The rule's `baseline.history` says which:

  series           from `series_name`
  runs             how many
  kept             `good` runs, which is the default; only `accepted` ones; or the `first`, until one is accepted
  before_today     true to leave out today's (UTC), unless they are accepted
  season           week or day, for only those on this weekday or in this hour (UTC)
  counts_monitors  true if a run is not good when a rule that only monitors is breached
#}
{% macro recorded_runs(rule, scope) %}
  {% set wanted = rule.baseline.history %}
  {% set kept, season = wanted.get('kept', 'good'), wanted.get('season') %}
  {% set other_schema = var('accord_baseline_schema', none) %}
  {% set is_wanted = (accord.is_checking() or flags.WHICH == 'run-operation') and not accord.partial_build() %}
  {% set can_record = not dbt_version.startswith('1.') or 'operation.accord.accord-on-run-end-0' in graph.nodes %}
  {% if is_wanted and accord.is_checking() and other_schema is none and not can_record and kept != 'accepted' %}
    {% do accord.refuse(rule.check, "dbt_project.yml disables Accord's on-run-end hook, so no baseline can be kept."
      ~ ' Under `models`, set `accord: {+enabled: true}`.') %}
  {% endif %}
  {% set history = accord.stored_rows(accord.own_table('accord_history', other_schema)) if is_wanted else none %}
  {% if not history %}
    {{ return([]) }}
  {% endif %}

  {% set resource, now = accord.describe_node(scope.node), accord.utc_now() %}
  {% set relations = [resource.relation_name] if other_schema is none
    else accord.baseline_relations(history, scope.node, wanted.series, other_schema) %}
  {% if not relations %}
    {{ return([]) }}
  {% endif %}
  {# A count that broke one rule is no baseline for its neighbours, but a warning holds back only warnings. #}
  {% set spoilers = "'error', 'warn'" if rule.severity == 'warn' else "'error'" %}
  {% set spoilers = "'error', 'warn', 'monitor'" if wanted.get('counts_monitors') and rule.severity == 'monitor'
    else spoilers %}
  {% set cycle = accord.season_cycle(season, 'checked_at') %}
  {% set query %}
    with counts as (
      select *
      from {{ history }} history
      where node_id = {{ accord.text_literal(resource.node_id) }}
        and relation_name in (
          {%- for name in relations %}{{ accord.text_literal(name) }}{{ ', ' if not loop.last }}{% endfor -%}
        )
        and (series = {{ accord.text_literal(wanted.series) }} or rule_id = 'build')
        and checked_at <= {{ accord.moment_literal(now) }}
        {%- if kept == 'accepted' %}
        and status = 'accepted'
        {%- elif season %}
        and (status = 'accepted' or {{ cycle.sql }} = {{ now // cycle.step % cycle.steps }})
        {%- endif %}
        {%- if wanted.get('before_today') %}
        and (status = 'accepted' or checked_at < {{ accord.moment_literal(accord.period_start(now, 'day', 0, 'UTC')) }})
        {%- endif %}
    ),
    good_runs as (
      select *
      from (
        select invocation_id, max(checked_at) as checked, max(written_at) as written,
          max(case when status = 'accepted' then 1 else 0 end) as accepted
        from counts
        group by invocation_id
        having count(series) > 0 and max(case when breached and severity in ({{ spoilers }}) then 1 else 0 end) = 0
      ) accord_runs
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
  {# An acceptance ends the past of every weekday, but its number stands only for its own. #}
  {% set is_off_season = season and runs and (runs[-1].checked_at // cycle.step - now // cycle.step) % cycle.steps %}
  {{ return(runs[:-1] if is_off_season else runs) }}
{% endmacro %}


{# A season as `steps` of one `step` each, and `sql` for the step in which a time of the history falls. #}
{% macro season_cycle(season, column) %}
  {% set seconds, steps = [3600, 24] if season == 'day' else [86400, 7] %}
  {% set elapsed = 'floor(' ~ accord.seconds_between(accord.moment_literal(0), column) ~ ' / ' ~ seconds ~ ')' %}
  {{ return({
    'step': seconds * 1000000,
    'steps': steps,
    'sql': 'mod(cast(' ~ elapsed ~ ' as ' ~ dbt.type_bigint() ~ '), ' ~ steps ~ ')',
  }) }}
{% endmacro %}


{#
  In the history that `accord_baseline_schema` names, the relations whose counts are the baselines. Targets may
  share that history, and then only a schema's name can tell which of them is meant.
#}
{% macro baseline_relations(history, node, series, history_schema) %}
  {% set query %}
    select distinct relation_name
    from {{ history }} history
    where node_id = {{ accord.text_literal(node.unique_id) }} and series = {{ accord.text_literal(series) }}
  {% endset %}
  {% set by_schema = {} %}
  {% for name in run_query(query).rows | map('first') | map('string') %}
    {% do by_schema.setdefault(name.rpartition('.')[0] | lower, []).append(name) %}
  {% endfor %}

  {% set stated = var('accord_baseline_target_schema', none) %}
  {% if stated is none and by_schema | length < 2 %}
    {% if node.schema | lower in by_schema and target.schema | lower != history_schema | lower %}
      {% do log('accord: the history in ' ~ history_schema ~ " holds only this target's counts of " ~ node.name
        ~ ", so those are its baseline. To wait for another's, set `accord_baseline_target_schema`.", info=true) %}
    {% endif %}
    {{ return(by_schema.values() | first | default([])) }}
  {% endif %}
  {# A model's custom schema follows the target's by default, and in many projects replaces it. #}
  {% set start = (stated or history_schema) | lower %}
  {% set custom = (node.config.get('schema') or '') | lower %}
  {% set found = by_schema.get(start ~ '_' ~ custom) or by_schema.get(custom) or by_schema.get(start) %}
  {% if not found and stated is none %}
    {% do accord.refuse('baseline', 'the baseline of ' ~ node.name ~ ' is ambiguous: the history in '
      ~ history_schema ~ ' holds its counts from the schemas ' ~ by_schema | list | sort | join(', ')
      ~ '. Set the var `accord_baseline_target_schema` to the schema of the target to compare with.') %}
  {% endif %}
  {{ return(found or []) }}
{% endmacro %}
