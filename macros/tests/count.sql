{#
  Fails if the number of rows of some kind is outside the bounds.

  of                            rows, nulls, missing (one of `values`), invalid (not one of `values`, or
                                not matching `pattern`), or duplicates (repeated values of the key)
  values, pattern               the values and the pattern that define `missing` and `invalid`
  fields                        the columns of a composite key
  unit                          rows, or percent of the rows
  min, max                      inclusive bounds
  exclusive_min, exclusive_max  exclusive bounds
  outside                       true if the number must not be within the bounds
#}
{% test count(
  model, column_name=none, of=none, fields=none, values=none, pattern=none, unit='rows', min=none, max=none,
  exclusive_min=none, exclusive_max=none, outside=false, row_filter=none, monitor=false
) %}
  {% do accord.refuse_unknown('count', kwargs) if kwargs %}
  {% if of not in ('rows', 'nulls', 'missing', 'invalid', 'duplicates') %}
    {% do accord.refuse('count', '`of` must be rows, nulls, missing, invalid or duplicates, got ' ~ of ~ '.') %}
  {% elif unit not in ('rows', 'percent') %}
    {% do accord.refuse('count', '`unit` must be rows or percent, got ' ~ unit ~ '.') %}
  {% endif %}
  {% set key = [none] if of == 'rows' else accord.key_argument('count', 'column_name', column_name, 'fields', fields) %}
  {% set bounds = accord.bounds_argument('count', min, max, exclusive_min, exclusive_max) %}
  {% set limits = [] %}
  {% for limit in bounds.limits %}
    {% do limits.append(dict(limit, whole=100 if unit == 'percent' else none)) %}
  {% endfor %}

  {% set column = key[0] %}
  {% set is_counted -%}
    {%- if of == 'nulls' -%}
      {{ column }} is null
    {%- elif of == 'missing' -%}
      not {{ accord.unlisted(column, values).sql }}
      {%- if none in values %} or {{ column }} is null{% endif %}
    {%- elif of == 'invalid' and pattern is none -%}
      {{ accord.unlisted(column, values).sql }}
    {%- elif of == 'invalid' -%}
      not ({{ accord.matches(accord.as_text(column), accord.text_argument('count', 'pattern', pattern)) }})
      {%- if values is not none %} or {{ accord.unlisted(column, values).sql }}{% endif %}
    {%- endif -%}
  {%- endset %}
  {% set rule = accord.rule(
    model, 'count', row_filter=row_filter, monitor=monitor,
    measured={'query': none} if of == 'duplicates' else {'count': is_counted or none},
    offenders=accord.repeated_keys_sql,
    baseline={'count': none}, parameters={'key': key, 'is_recent': none},
    safe_on='any' if of in ('rows', 'nulls') else none,
    limits=limits, outside=outside, limit_text=('outside ' if outside else '') ~ bounds.text ~ ' ' ~ unit,
    wording='{measured} row{s}' if of == 'rows' else '{measured} {subject} in {baseline} rows', subject=of
  ) %}
  {{ return(accord.test_query(model, rule)) }}
{% endtest %}
