{#
  Fails if the number of rows of some kind is outside the bounds.

  of                            rows, nulls, missing (one of `values`), invalid (not one of `values`, or
                                not matching `pattern`), or duplicates (repeated values of the key)
  fields                        the columns of a composite key
  unit                          rows, or percent of the rows
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  outside                       true if the number must not be within the bounds
  row_filter                    SQL for the rows to check
  monitor                       true to record the result and always pass
#}
{% test count(
  model, column_name=none, of=none, fields=none, values=none, pattern=none, unit='rows', min=none, max=none,
  exclusive_min=none, exclusive_max=none, outside=false, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('count', kwargs, 'of, fields, values, pattern, unit, min, max, exclusive_min, exclusive_max, outside, row_filter, monitor') if kwargs %}
  {% set key = [] if of == 'rows' else accord.key_argument('count', 'column_name', column_name, 'fields', fields) %}
  {% set bounds = accord.bounds_argument('count', min, max, exclusive_min, exclusive_max) %}
  {% set rule = accord.count_rule(accord.rows_of('count', model, row_filter), of, key, values, pattern, unit, bounds, outside) %}
  {{ return(accord.test_query(model, rule, row_filter, monitor=monitor)) }}
{% endtest %}
