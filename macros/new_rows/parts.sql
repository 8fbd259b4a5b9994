{# `enforcement.new_rows`: which part of its relation each rule reads. #}

{#
  The rules, with a `part` on each that allows no offending row. A tolerance is a count among all rows.

  condition       SQL that is true for the rows to check, or none for all
  field, start    the column, and as text the value that those rows start at
  why_all         if all are checked, the reason
  mark            the mark that the condition comes from, as text
  next_mark       the mark after a pass. It is read before the check, so rows that land meanwhile are checked next time.
  all_checked_at  when all rows were last checked, as text
#}
{% macro with_parts(rules, scope, moves_marks=true) %}
  {% set resource, narrowed = accord.describe_node(scope.node), [] %}
  {% for rule in (rules if resource.new_rows and accord.is_checking() else [])
      if rule.counts_offenders and not (rule.limits or rule.names_problems) and rule.entry['fingerprint'] %}
    {% do narrowed.append(rule.name) %}
  {% endfor %}
  {% if not narrowed or accord.partial_build() or accord.is_deferred(scope.node) or accord.reads_ephemeral() %}
    {{ return(rules) }}
  {% endif %}

  {% set given, question = resource.new_rows, 'the new rows of ' ~ scope.node.unique_id ~ ' in ' ~ scope.key %}
  {% set state = accord.store().warehouse_answers.get(question)
    or accord.remember('warehouse_answers', question, accord.new_rows_state(resource, scope), replace=false) %}
  {% set field = state.column.column %}
  {% set next_mark = accord.stored_literal(state.column, state.highest).text
    if moves_marks and state.highest is not none else none %}

  {% set found, starts = [], {} %}
  {% for rule in rules %}
    {% set recorded = state.marks.get(rule.name) %}
    {% set why_all = state.why_all or ('there is no mark' if not recorded
      else 'the rule has changed' if recorded.fingerprint != rule.entry.fingerprint
      else field ~ ' no longer reaches the mark' if state.highest is none or state.highest < recorded.value) %}
    {% if rule.name not in narrowed %}
      {% do found.append(rule) %}
    {% elif why_all %}
      {% do found.append(dict(rule, part={'condition': none, 'why_all': why_all, 'next_mark': next_mark})) %}
    {% else %}
      {% set start = starts.get(recorded.mark)
        or starts.setdefault(recorded.mark, accord.part_start(state.column, recorded.value, given.lookback)) %}
      {% do found.append(dict(rule, part={
        'condition': '(' ~ field ~ ' >= ' ~ start.sql ~ ' or ' ~ field ~ ' is null)', 'field': field,
        'start': start.text, 'mark': recorded.mark, 'next_mark': next_mark, 'all_checked_at': recorded.all_checked_at,
      })) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# What a relation's rules share: the `column`, its `highest` value, the `marks` with their `value`, and `why_all`. #}
{% macro new_rows_state(resource, scope) %}
  {% set given = resource.new_rows %}
  {% set field, is_time = accord.name_argument('new_rows', 'field', given.field), given.lookback is string %}
  {% set time = accord.time_column_argument('new_rows', field, given.get('timezone'), given.get('unit')) %}
  {% set column = accord.stored_column(scope, time) %}
  {% set state = {'column': column, 'highest': none, 'marks': {}} %}
  {% if not accord.own_table('accord_history').is_on %}
    {{ return(dict(state, why_all='the var `accord_history` is false')) }}
  {% elif not column.kind or (column.kind != 'whole') != (is_time and not column.unit) %}
    {{ return(dict(state, why_all=field ~ (' is stored as ' ~ column.type if column.type else ' is missing'))) }}
  {% endif %}

  {% for name, recorded in accord.recorded_marks(resource).items() %}
    {% set value = accord.parse_moment(recorded.mark, 'UTC') if column.kind != 'whole'
      else recorded.mark | int if recorded.mark.lstrip('-').isdigit() else none %}
    {# A mark that is not written as this type's would be is from before the column was altered. #}
    {% if value is not none and accord.stored_literal(column, value).text == recorded.mark %}
      {% do state.marks.update({name: dict(recorded, value=value)}) %}
    {% endif %}
  {% endfor %}
  {% set is_asked = var('accord_full_check', false) | string | lower not in ('false', 'no', 'off', '0') %}
  {% set why_all = 'the var `accord_full_check` is set' if is_asked
    else 'this is a full refresh' if flags.FULL_REFRESH
    else 'the table was built anew' if accord.store().rebuilt_tables.get(resource.node_id) else none %}
  {% set values = state.marks.values() | map(attribute='value') | list %}
  {{ return(dict(state, why_all=why_all, highest=accord.highest_value(scope, column, is_time, values))) }}
{% endmacro %}


{# The mark less the lookback, from `stored_literal`. A time's lookback is a duration, and a number's a number. #}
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


{# The column's highest value that is not in the future, or none. With `marks`, only rows from there on are read. #}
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
