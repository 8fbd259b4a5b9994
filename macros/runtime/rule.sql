{#
  A rule: one promise, with nothing in it about where it is checked. Each test in macros/tests makes one.

  origin           the test's `model` argument: a relation under dbt, or a listing from `listed_rules`
  check            the test's name
  row_filter, tolerance, monitor, private
                   the test's arguments of these names

  A rule that counts what offends gives one of:

  violation        SQL that is true for an offending row. `column_name` lets it reach into arrays.
  offenders        a macro (rule, scope) that gives a query for what offends, where `violation` can't say it

  A rule about a whole relation gives:

  measured         {count: PREDICATE}, where none counts every row
                   {aggregate: 'sum({})', of: SQL}, for a value in each row. The aggregate may instead be
                   a macro (rule, value) that gives its SQL.
                   {query: MACRO}, a macro (rule, scope) for a scalar subquery, which takes a pass of its own.
                   With none, it is the count of `offenders`.
  baseline         what it is compared with, if anything: {count: PREDICATE}, {median_count: PREDICATES},
                   {number: TEXT}, {relation: RELATION} or {history: {series, runs, before_today}}
  limits           when it is breached: a list of {operator, value}, of which any may hold, as
                   `bounds_argument` gives. With `whole`, the value is a share of the baseline: out of 100,
                   or out of 1. With `change`, the limit is on the `decrease` or the `increase` from it.
  outside          true if it is breached when none of the limits holds
  needs_number     true if NULL and NaN are breaches too
  group_by         SQL for a row's group, if each group is judged alone
  wording          the result in words. It holds no contract text, only {measured}, {baseline} and {subject}.
  wording_if_null  the same, for when nothing could be measured
  subject          what {subject} stands for
  judged_by        a macro (rule, scope, rows) that gives its results, where `limits` can't say when it is breached.
                   The rows are those of its `query`, which may have several, or else one of 0 and its aggregate.

  Any rule may give:

  limit_text       its limits in words
  parameters       whatever its own macros need
  idle_under       the partial builds, `empty` and `sample`, in which it means nothing. By default that is
                   both for a rule about a whole relation, and neither for one that counts.
  names_problems   true if the last column of `offenders` says in words what is wrong
  quick_count      an {aggregate, of} that is 0 only if nothing offends
  parent_join      a macro (rule, relation, alias) that gives (join, violation), for quarantine to use

  The rule also holds, from its origin:

  name             its id in the history
  severity         error, warn or monitor
  is_listed        whether it stands in a generated list of rules, and not in a dbt test of its own
  place, tags      its contract's file and line, and its tags, if it is listed
  needs            the columns that it can't be checked without, if it is listed
  if_present       the optional columns without which it has nothing to check
  counts_offenders whether its failures are what offends, and not one breach
  part             the rows that it reads under `new_rows`. It is none, except in the copy that `with_parts` makes.
#}
{% macro rule(
  origin, check, row_filter=none, tolerance=none, monitor=false, private=false,
  violation=none, column_name='', offenders=none,
  measured=none, baseline=none, limits=(), outside=false, needs_number=false, group_by=none,
  wording=none, wording_if_null=none, subject=none, judged_by=none,
  limit_text='', parameters=none, idle_under=none, names_problems=false, quick_count=none, parent_join=none
) %}
  {% if monitor is not boolean %}
    {% do accord.refuse(check, '`monitor` must be true or false, got ' ~ monitor ~ '.') %}
  {% endif %}
  {% if '[]' in column_name %}
    {% set violation = accord.for_any_item(column_name, violation) %}
  {% endif %}

  {% set counts_offenders = not limits and judged_by is none %}
  {% set wording = wording or ('{measured} offending' if counts_offenders else 'the value is {measured}') %}
  {% if tolerance is not none %}
    {% set allowed = accord.amount_argument(check, 'tolerance', tolerance) %}
    {% set limits = [allowed] %}
    {% if allowed.whole %}
      {% set baseline = {'count': none} %}
      {% set wording = '{measured} offending in {baseline} rows' %}
    {% endif %}
  {% endif %}
  {% if counts_offenders %}
    {% set slack = 'tolerance ' ~ limits[0].text if limits else 'no offending row' %}
    {% set limit_text = limit_text ~ ', ' ~ slack if limit_text else slack %}
  {% elif idle_under is none %}
    {% set idle_under = ['empty', 'sample'] %}
  {% endif %}
  {% if measured is none %}
    {% set measured = {'query': none} if violation is none else {'count': violation} %}
  {% endif %}

  {% set is_listed = origin['listed_as'] is defined %}
  {% set identity = origin['listed_as'] if is_listed else {
    'name': model.name, 'severity': model.config.severity | lower, 'place': none, 'tags': [], 'needs': [],
    'if_present': (model.config.get('meta') or {}).get('accord_if_present', []),
  } %}
  {{ return({
    'check': check,
    'name': identity['name'],
    'severity': 'monitor' if monitor else identity['severity'],
    'is_listed': is_listed,
    'place': identity['place'],
    'tags': identity['tags'],
    'needs': identity['needs'],
    'if_present': identity['if_present'],
    'filter': none if row_filter is none else accord.sql_argument(check, 'row_filter', row_filter),
    'private': private,
    'counts_offenders': counts_offenders,
    'part': none,
    'violation': violation,
    'offenders': offenders,
    'measured': measured,
    'baseline': baseline or {},
    'limits': limits,
    'outside': outside,
    'needs_number': needs_number,
    'group_by': group_by,
    'wording': wording,
    'wording_if_null': wording_if_null or wording,
    'subject': subject,
    'judged_by': judged_by,
    'limit_text': limit_text,
    'parameters': parameters,
    'idle_under': idle_under or [],
    'names_problems': names_problems,
    'quick_count': quick_count,
    'parent_join': parent_join,
  }) }}
{% endmacro %}
