{#
  A rule: one promise about the data. It does not say where or when it is checked. Each test in macros/tests makes one.

  origin           the test's `model` argument: a relation under dbt, or {entry, relations} from `listed_rules`
  check            the test's name

  Most tests take these arguments, and pass them on:

  row_filter       SQL for the rows to check
  tolerance        how many rows may offend: a number or a percentage of the rows
  monitor          true to record the result and always pass
  private          true to keep the measured value out of logs and the history

  A rule that counts offending rows gives one of:

  violation        SQL that is true for an offending row. `column_name` lets it reach into arrays.
  offenders        a query for the offending rows, where `violation` can't express them. Give the two pieces of SQL that
                   go before and after the relation, or a macro (rule, scope).
  noun             optionally, what it counts, in the singular. The default is `offending row`.

  A rule about a whole relation gives:

  measured         {count: PREDICATE}, where none counts every row
                   {aggregate: 'sum({})', of: SQL}, for a value in each row
                   {query: QUERY}, a scalar subquery with a scan of its own, given in the same way as `offenders`.
                   {query: none} counts the `offenders`.
  baseline         what it is compared with, if anything: {count: PREDICATE}, {median_count: PREDICATES},
                   {number: TEXT}, {relation: RELATION} or {history: {series, runs, before_today}}
                   With {count, leaves_out: WORDS}, the count is not compared: the message only says that so many rows
                   were left out.
  limits           a list of {operator, value}, as `bounds_argument` gives. The rule is breached if any of them holds.
                   With `whole`, the value is a share of the baseline: out of 100, or out of 1. With `change`, the limit
                   is on the `decrease` or the `increase` from it.
  outside          true if it is breached when none of the limits holds
  needs_number     true if NULL and NaN are breaches too
  group_by         SQL for a row's group, if each group is judged alone
  period           the start and end of the one period that it judges, from `last_periods`
  wording          the result in words. It holds no contract text, only {measured}, {baseline} and {subject}.
                   {s} is a plural's ending, as in `{measured} row{s}`. It is empty when {measured} is 1.
  wording_if_null  the same, for when nothing could be measured
  subject          what {subject} stands for
  judged_by        a macro (rule, scope, rows) that returns the results, where `limits` can't express a breach. `rows`
                   are the rows of the rule's `query`, or the single row [0, value] for an aggregate. If the rule has
                   `limits` too, its query has the columns of `judging_sql`, and a dbt test can run it directly.
  second_look      a macro (rule, scope, result) that returns better results if the first result may mislead, and
                   otherwise none

  Any rule may give:

  limit_text       its limits in words
  demand           the words that follow "Expected:" on the console, if `limit_text` does not say enough
  safe_on          the kind of column, such as 'text' or 'any' (see `safe_rules`), on which its SQL can't raise an
                   error. Without it, separate tests never share a scan for the rule.
  parameters       whatever its own macros need
  idle_under       skips the rule under dbt's --empty or --sample: a list of `empty` and `sample`. By default a rule
                   about a whole relation is skipped under both, and a rule that counts rows under neither.
  names_problems   true if the last column of `offenders` says in words what is wrong
  needs_all_rows   true if a row that passed once can offend later, so that `new_rows` must check the old rows too
  quick_count      an {aggregate, of} that is 0 only if nothing offends

  The rule also holds, from its origin:

  entry            the rule as the YAML states it, from `entries_of`
  name             its id in the history
  severity         error, warn or monitor
  is_listed        true if `listed_rules` called the test macro, and false if dbt did
  counts_offenders true if `failures` counts offending rows, and false if a breach counts as 1
  part             the rows that it reads under `new_rows`. It is none, except in the copy that `with_parts` makes.
#}
{% macro rule(
  origin, check, row_filter=none, tolerance=none, monitor=false, private=false,
  violation=none, column_name='', offenders=none,
  measured=none, baseline=none, limits=(), outside=false, needs_number=false, group_by=none,
  wording=none, wording_if_null=none, subject=none, judged_by=none, second_look=none,
  limit_text='', demand=none, safe_on=none, parameters=none, idle_under=none, names_problems=false, quick_count=none,
  needs_all_rows=false, period=none, noun='offending row'
) %}
  {% if monitor is not boolean %}
    {% do accord.refuse(check, '`monitor` must be true or false, got ' ~ monitor ~ '.') %}
  {% endif %}
  {% if '[]' in column_name %}
    {# For a column such as lines[].sku, a row offends if any of its items does. #}
    {% set found = namespace(violation=violation) %}
    {% for array in accord.array_steps(column_name)[:-1] | reverse | list %}
      {% set outer = '' if loop.last else 'accord_item_' ~ loop.revindex0 %}
      {% set found.violation = accord.dialect_sql(
        'any_item', array=outer ~ array, item='accord_item_' ~ loop.revindex, predicate=found.violation
      ) %}
    {% endfor %}
    {% set violation = found.violation %}
  {% endif %}

  {% set counts_offenders = not limits and judged_by is none %}
  {% set wording = wording or ('{measured} ' ~ noun ~ '{s}' if counts_offenders else 'the value is {measured}') %}
  {% if tolerance is not none %}
    {% set allowed = accord.amount_argument(check, 'tolerance', tolerance) %}
    {% set limits = [allowed] %}
    {% if allowed.whole %}
      {% set baseline = {'count': none} %}
      {% set wording = wording ~ ' in {baseline} rows' %}
    {% endif %}
  {% endif %}
  {% if counts_offenders %}
    {% set slack = 'tolerance ' ~ limits[0].text if limits else 'no offending row' %}
    {% set limit_text = limit_text ~ ', ' ~ slack if limit_text else slack %}
  {% elif idle_under is none %}
    {% set idle_under = ['empty', 'sample'] %}
  {% endif %}

  {% set is_listed = origin['entry'] is defined %}
  {% set entry = origin['entry'] if is_listed else (accord.entries_of(model) + [{}])[0] if execute else {} %}
  {% if measured is none %}
    {# Some warehouses take a subquery only in a where clause. #}
    {% set measured = {'query': none} if violation is none or 'relations' in entry else {'count': violation} %}
  {% endif %}
  {{ return({
    'check': check,
    'entry': entry,
    'name': entry['name'],
    'severity': 'monitor' if monitor else entry['severity'] or 'error',
    'is_listed': is_listed,
    'filter': none if row_filter is none else accord.sql_argument(check, 'row_filter', row_filter, origin),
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
    'period': period,
    'noun': noun,
    'wording': wording,
    'wording_if_null': wording_if_null or wording,
    'subject': subject,
    'judged_by': judged_by,
    'second_look': second_look,
    'limit_text': limit_text,
    'demand': demand,
    'safe_on': safe_on,
    'parameters': parameters,
    'idle_under': ['empty', 'sample'] if 'relations' in entry else idle_under or [],
    'needs_all_rows': needs_all_rows or 'relations' in entry,
    'names_problems': names_problems,
    'quick_count': quick_count,
  }) }}
{% endmacro %}
