{#
  Fails if the relation disagrees with another one: in a number, in a number for each group, or row by row.

  to, to_filter          the other relation, as ref(...) or source(...), and SQL that selects which of its rows are
                         compared
  of                     rows, sum, distinct, mean, min or max for a number, and values to go row by row
  fields, to_fields      the columns that are compared, in this relation and in the other
  group_by, to_group_by  the columns to group by, to compare a number for each group
  key, to_key            the columns that pair the rows, for `values`
  max_difference         for a number: an amount, or a percentage of the other relation's
  floats                 true if the column holds floats, whose sum depends on the order of the rows
  private                true to keep the numbers out of logs and history
#}
{% test reconcile(
  model, column_name=none, to=none, to_filter=none, of=none, fields=none, to_fields=none, group_by=none,
  to_group_by=none, key=none, to_key=none, max_difference=0, floats=false, private=false, row_filter=none,
  tolerance=none, monitor=false
) %}
  {% do accord.refuse_unknown('reconcile', kwargs) if kwargs %}
  {% set allowed = accord.whole_match('([0-9.]+(?:[eE][-+]?[0-9]+$)?) *(%?)', max_difference | string | trim) %}
  {% set fields = fields or ([column_name] if column_name else none) %}
  {% if of not in ('rows', 'sum', 'distinct', 'mean', 'min', 'max', 'values') %}
    {% do accord.refuse('reconcile', '`of` must be rows, sum, distinct, mean, min, max or values, got ' ~ of ~ '.') %}
  {% elif not (key if of == 'values' else fields or of == 'rows') %}
    {% do accord.refuse('reconcile', '`of: ' ~ of ~ '` needs `' ~ ('key' if of == 'values' else 'fields') ~ '`.') %}
  {% elif not (allowed and accord.is_number_text(allowed[1])) %}
    {% do accord.refuse('reconcile', '`max_difference` must be a number or a percentage, got ' ~ max_difference
      ~ '.') %}
  {% endif %}

  {% set other = accord.relation_argument('reconcile', 'to', to) %}
  {% set filter = none if to_filter is none else accord.sql_argument('reconcile', 'to_filter', to_filter, model) %}
  {% set here, there = {}, {'rows': accord.rows_sql(other, filter)} %}
  {% for name, own, others in (('fields', fields, to_fields), ('by', key or group_by, to_key or to_group_by)) %}
    {% do here.update({name: accord.key_argument('reconcile', name, none, name, own) if own else []}) %}
    {% do there.update({name: accord.key_argument('reconcile', name, none, name, others or own) if own else []}) %}
    {% if here[name] | length != there[name] | length %}
      {% do accord.refuse('reconcile', 'list as many columns for the other relation as for this one.') %}
    {% endif %}
  {% endfor %}
  {% set name = (other.identifier or to['name'] or 'its own rows').replace('__dbt__cte__', '') %}
  {% set parameters = {'here': here, 'there': there, 'of': of, 'floats': floats} %}

  {% if of == 'values' %}
    {{ return(accord.test_query(model, accord.rule(
      model, 'reconcile', row_filter=row_filter, tolerance=tolerance, monitor=monitor,
      offenders=accord.differing_rows_sql, parameters=parameters, needs_all_rows=true, idle_under=['empty', 'sample'],
      demand='the same rows as ' ~ name
    ))) }}
  {% endif %}

  {% set limit = {'operator': '>', 'value': allowed[1], 'whole': 100 if allowed[2] else none} %}
  {% set number = {'rows': 'the number of rows', 'distinct': 'the number of distinct values'}.get(of, 'the ' ~ of) %}
  {% set rule = accord.rule(
    model, 'reconcile', row_filter=row_filter, monitor=monitor, private=private,
    measured={'query': accord.compared_numbers_sql}, judged_by=accord.judge_comparison, parameters=parameters,
    group_by=here.by | join(', ') or none, limits=[dict(limit, change='decrease'), dict(limit, change='increase')],
    limit_text='max_difference ' ~ allowed[0], subject=name,
    wording=number ~ ' is {measured}, against {baseline} in {subject}',
    wording_if_null=number ~ ' has no value, against {baseline} in {subject}'
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
