{# A warehouse prunes partitions, or uses an index, only if a bare column is compared with a value of its own type. #}

{#
  A column from `time_column_argument`, with its `type` in the warehouse and the `kind` of that type:
  date, wall (a timestamp without a zone), zoned, whole, or none for anything else.
#}
{% macro stored_column(scope, time) %}
  {% set stored = accord.stored_types(scope.relation, scope.key).get(time.column.strip('"`') | lower) %}
  {% set type, patterns = stored.type if stored else '', accord.type_patterns() %}
  {% for kind, name in (('date', 'date'), ('zoned', 'timestamptz'), ('wall', 'timestamp'), ('whole', 'bigint'))
      if accord.whole_match(patterns[name], type) %}
    {{ return(dict(time, type=type, kind=kind)) }}
  {% endfor %}
  {{ return(dict(time, type=type, kind=none)) }}
{% endmacro %}


{# A moment as the column holds it: an epoch, the moment itself, or the wall time of the column's zone. #}
{% macro stored_time(column, moment) %}
  {% if column.kind == 'whole' %}
    {{ return(moment // (1000000 if column.unit == 's' else 1000)) }}
  {% endif %}
  {{ return(moment if column.kind == 'zoned' else moment + accord.utc_offset(moment, column.timezone)) }}
{% endmacro %}


{# A value from `stored_time`, or any whole number, as {text, sql}. A time is rounded down to its second or its day. #}
{% macro stored_literal(column, value) %}
  {% if column.kind == 'whole' %}
    {{ return({'text': value | string, 'sql': value | string}) }}
  {% endif %}
  {% set wall = accord.moment_text(value) %}
  {% set text = {'date': wall[:10], 'wall': wall[:19], 'zoned': wall[:19] ~ '+00:00'}[column.kind] %}
  {{ return({'text': text, 'sql': "cast('" ~ text ~ "' as " ~ column.type ~ ')'}) }}
{% endmacro %}
