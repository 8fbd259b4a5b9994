{# `enforcement.new_rows`: which part of its relation each rule reads. #}

{#
  Returns the rules, adding a `part` to each rule that allows no offending row. A rule with a tolerance gets none, since
  it counts among all rows. An audit passes its `candidate`, which knows the rows that are written. A part has:

  condition         SQL that is true for the rows to check, if the high-water mark alone selects them
  relation, stored  otherwise a relation with the rows to check, and the candidate's stored table
  start, words      the value that those rows start at, as text, and their description for a message
  why_all           if all rows are checked, the reason
  mark              the current high-water mark as text. `rows_behind` counts a source's rows before `start`.
  next_mark         the high-water mark if the rule passes, with its `next_rows_behind`. Both are read before the check,
                    so rows that land meanwhile are checked next time.
  all_checked_at    when all rows were last checked, as text
#}
{% macro with_parts(rules, scope, candidate=none) %}
  {% set resource, narrowed = accord.describe_node(scope.node), [] %}
  {% for rule in (rules if resource.new_rows and accord.is_checking() else []) if rule.counts_offenders
      and rule.entry['fingerprint'] and not (rule.limits or rule.names_problems or rule.entry['afterwards']) %}
    {% do narrowed.append(rule.name) if not (rule.entry['rows_from'] or rule.needs_all_rows) %}
  {% endfor %}
  {% if not narrowed or accord.partial_build() or accord.is_deferred(scope.node) or accord.reads_ephemeral() %}
    {{ return(rules) }}
  {% endif %}

  {% set given, question = resource.new_rows, 'the new rows of ' ~ scope.node.unique_id %}
  {% set known, question = accord.store().warehouse_answers.get(question), question ~ ' in ' ~ scope.key %}
  {% set state = known or accord.store().warehouse_answers.get(question)
    or accord.remember('warehouse_answers', question, accord.new_rows_state(resource, scope), replace=false) %}
  {% set field, written = state.field, candidate.written if candidate else none %}
  {% set is_blind = written is none and (candidate or not field) %}
  {% set every = given['full_check_every'] %}
  {% set due = accord.moment_text(accord.utc_now() - accord.duration_argument('new_rows', 'every', every)) if every %}

  {% set found = [] %}
  {% for rule in rules %}
    {% set recorded = state.marks.get(rule.name) %}
    {% set why_all = state.why_all or ('there is no high-water mark' if not recorded
      else 'the rule has changed' if recorded.fingerprint != rule.entry.fingerprint
      else 'the rows that were written are not known' if is_blind
      else 'a full check is due' if due and recorded.all_checked_at < due
      else recorded['why_all']) %}
    {% set part = {'next_mark': state.next_mark, 'next_rows_behind': state.get('rows_behind'), 'why_all': why_all} %}
    {% if rule.name in narrowed and not why_all %}
      {% do part.update(mark=recorded.mark, rows_behind=recorded.rows_behind, all_checked_at=recorded.all_checked_at) %}
      {% set start = recorded.start.text if field else 'written' %}
      {% set words = 'with ' ~ field ~ ' from ' ~ start ~ ' on' if field else 'that were written' %}
      {% set is_new = '(' ~ field ~ ' >= ' ~ recorded.start.sql ~ ' or ' ~ field ~ ' is null)' if field else none %}
      {% if not field %}
        {% do part.update(start=start, words=words, relation=written) %}
      {% elif not candidate %}
        {% do part.update(start=start, words=words, condition=is_new) %}
      {% else %}
        {% set with_written -%}
          (
            select {{ state.names | join(', ') }} from {{ accord.rows_sql(scope.relation, is_new) }}
            union all
            select {{ state.names | join(', ') }} from {{ accord.rows_sql(written, 'not ' ~ is_new) }}
          ) accord_written
        {%- endset %}
        {% do part.update(start=start, words=words ~ ', or that were written', relation=with_written) %}
      {% endif %}
    {% endif %}
    {% do part.update(stored=candidate.stored) if candidate %}
    {% do found.append(dict(rule, part=part) if rule.name in narrowed else rule) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{#
  What a relation's rules share: the `field`, the `next_mark` and its `rows_behind`, and `why_all`. Under `marks`, each
  rule has the `start` of its part, or a `why_all` of its own.
#}
{% macro new_rows_state(resource, scope) %}
  {% set given, node = resource.new_rows, scope.node %}
  {% set field = accord.name_argument('new_rows', 'field', given.field) if given['field'] else none %}
  {% set state = {'field': field, 'next_mark': none, 'marks': {}} %}
  {% if not accord.own_table('accord_history').is_on %}
    {{ return(dict(state, why_all='the var `accord_history` is false')) }}
  {% elif accord.could_change_rows(accord.node_hooks(node), node, deletes=false) %}
    {{ return(dict(state, why_all='a hook could write rows')) }}
  {% endif %}
  {% set is_asked = var('accord_full_check', false) | string | lower not in ('false', 'no', 'off', '0') %}
  {% do state.update(why_all='the var `accord_full_check` is set' if is_asked
    else 'this is a full refresh' if flags.FULL_REFRESH else accord.store().lost_marks.get(node.unique_id)) %}
  {% if not field %}
    {{ return(dict(state, next_mark='written', marks=accord.recorded_marks(resource))) }}
  {% endif %}

  {% set is_time = given.lookback is string %}
  {% set time = accord.time_column_argument('new_rows', field, given.get('timezone'), given.get('unit')) %}
  {% set column = accord.stored_column(scope, time) %}
  {% if not column.kind or (column.kind != 'whole') != (is_time and not column.unit) %}
    {{ return(dict(state, why_all=field ~ (' is stored as ' ~ column.type if column.type else ' is missing'))) }}
  {% endif %}
  {% do state.update(names=[]) %}
  {% for stored in accord.stored_types(scope.relation, scope.key).values() %}
    {% do state.names.append(adapter.quote(stored.name)) %}
  {% endfor %}

  {% set starts = {} %}
  {% for name, recorded in accord.recorded_marks(resource).items() %}
    {% set value = accord.parse_moment(recorded.mark, 'UTC') if column.kind != 'whole'
      else recorded.mark | int if recorded.mark.lstrip('-').isdigit() else none %}
    {# Ignore a high-water mark in another type's format. It is from before the column's type was changed. #}
    {% if value is not none and accord.stored_literal(column, value).text == recorded.mark %}
      {% set start = starts.get(recorded.mark)
        or starts.setdefault(recorded.mark, accord.part_start(column, value, given.lookback)) %}
      {% do state.marks.update({name: dict(recorded, value=value, start=start)}) %}
    {% endif %}
  {% endfor %}
  {% set highest = accord.highest_value(scope, column, is_time, state.marks.values() | map(attribute='value') | list) %}
  {% if highest is not none %}
    {% do state.update(next_mark=accord.stored_literal(column, highest).text) %}
    {% do starts.update({state.next_mark: accord.part_start(column, highest, given.lookback)}) %}
  {% endif %}

  {# A source can get a late row below its high-water mark. Counting the rows below the mark reveals that. #}
  {% set counting %}
    select
      {%- for start in starts.values() %}
      count(case when {{ field }} < {{ start.sql }} then 1 end) as behind_{{ loop.index }}{{ ',' if not loop.last }}
      {%- endfor %}
    from {{ accord.rows_sql(scope.relation) }}
  {% endset %}
  {% set counts = {} %}
  {% for count in (run_query(counting).rows[0] if starts and node.resource_type == 'source' else []) %}
    {% do counts.update({(starts | list)[loop.index0]: count | int}) %}
  {% endfor %}
  {% for recorded in state.marks.values() %}
    {% if highest is none or highest < recorded.value %}
      {% do recorded.update(why_all=field ~ ' no longer reaches the high-water mark') %}
    {% elif counts and recorded.rows_behind not in (none, counts[recorded.mark]) %}
      {% do recorded.update(why_all='the number of rows behind the high-water mark has changed') %}
    {% endif %}
  {% endfor %}
  {{ return(dict(state, rows_behind=counts.get(state.next_mark))) }}
{% endmacro %}


{# Where new rows start: the high-water mark less the lookback, as from `stored_literal`. #}
{% macro part_start(column, mark, lookback) %}
  {% if lookback is not string %}
    {{ return(accord.stored_literal(column, mark - lookback)) }}
  {% endif %}
  {% set length, day = accord.duration_argument('new_rows', 'lookback', lookback), 86400000000 %}
  {% if column.kind == 'whole' %}
    {{ return(accord.stored_literal(column, mark + accord.stored_time(column, 0 - length))) }}
  {% endif %}
  {# When clocks change, a later row can show an earlier time. #}
  {% set zone = column.timezone if column.kind == 'wall' else 'UTC' %}
  {% set shift = accord.utc_offset(mark + day, zone) - accord.utc_offset(mark - length - day, zone) %}
  {{ return(accord.stored_literal(column, mark - length - shift | abs)) }}
{% endmacro %}


{#
  The column's highest value that is not in the future, or none. Rows from the highest of `marks` on are tried first.
#}
{% macro highest_value(scope, column, is_time, marks) %}
  {% set number = 'max(' ~ column.column ~ ')' %}
  {% if column.kind != 'whole' %}
    {% set instant = accord.instant_sql({'timezone': 'UTC'}, 'first', number) %}
    {% set number = 'cast(floor(' ~ accord.seconds_between(accord.moment_literal(0), instant) ~ ') as '
      ~ dbt.type_bigint() ~ ')' %}
  {% endif %}

  {% set name, now = column.column, accord.stored_time(column, accord.utc_now()) %}
  {% for lowest in ([marks | max] if marks else []) + [none if column.kind == 'whole' else accord.moment_of(1900, 1)] %}
    {% set query %}
      select {{ dbt.concat(["'='", accord.as_text(number)]) }} as highest
      from {{ accord.rows_sql(scope.relation) }}
      where {{ name }} {{ 'is not null' if lowest is none else '>= ' ~ accord.stored_literal(column, lowest).sql }}
        {%- if is_time %}
        and {{ name }} <= {{ accord.stored_literal(column, now).sql }}
        {%- endif %}
    {% endset %}
    {% set digits = modules.re.match('=(-?[0-9]+)', run_query(query).rows[0][0] or '') %}
    {% if digits %}
      {{ return(digits.group(1) | int * (1 if column.kind == 'whole' else 1000000)) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
