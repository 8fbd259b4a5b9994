{# A row for each dispatched macro that does not give what the manual says. #}
{% set moment = "cast('2030-01-01 12:00:00' as " ~ accord.timestamp_type() ~ ')' %}
{% set claims = {
  'text_literal': 'length(' ~ accord.text_literal("o'c\\") ~ ') = 4',
  'text_type': 'cast(1 as ' ~ accord.text_type() ~ ") = '1'",
  'double_type': 'cast(1 as ' ~ accord.double_type() ~ ') / 4 = 0.25',
  'not_listed': accord.not_listed("'c'", ["'a'", "'b'"]),
  'compare_number': accord.compare_number('0.2', '>', '0.1'),
  'is_nan': accord.is_nan("cast('NaN' as double precision)"),
  'not_multiple_of': accord.not_multiple_of('0.3', '0.2'),
  'matches': accord.matches("'a3'", '^a\\d$'),
  'to_utc': accord.to_utc(moment, 'Asia/Tokyo', false) ~ " = '2030-01-01 03:00:00'",
  'epoch_to_utc': accord.epoch_to_utc('60', 1000) ~ " = '1970-01-01 00:01:00'",
  'seconds_between': accord.seconds_between(moment, moment ~ " + interval '1 hour'") ~ ' = 3600',
  'inline_rows': '(select sum(a) from (' ~ accord.inline_rows(['a'], [[1], [2]]) ~ ') t) = 3',
  'readable': '(select count(*) from ' ~ accord.readable(ref('customers')) ~ ') = 1',
  'column_types_sql': '(select data_type from (' ~ accord.column_types_sql(ref('customers'), ['id']) ~ ") t) = 'integer'",
  'is_physical_type': accord.is_physical_type("'integer'", 'int'),
  'any_item': accord.any_item('array[1, 2]', 'item', 'item = 2'),
  'array_size': accord.array_size('array[1, 2]') ~ ' = 2',
  'array_has_repeats': accord.array_has_repeats('array[1, 1]'),
  'percentile': '(select ' ~ accord.percentile('n', 0.5) ~ ' from generate_series(1, 3) t (n)) = 2',
  'count_repeats': accord.count_repeats(['id'], ref('customers'), 'select 1 where false') ~ ' = 0',
  'most_columns': accord.most_columns() ~ ' > 1000',
  'can_delete': accord.can_delete(ref('customers')),
  'trait': accord.trait('has_values') is false,
  'query_types': accord.query_types('select 1') is none,
  'unchecked_query_types': accord.unchecked_query_types('select 1') | length == 0,
  'lock_history_creation': not accord.lock_history_creation() | trim,
} %}
{% for name, claim in claims.items() %}
  select '{{ name }}' as macro_name where not coalesce({{ claim }}, false) {{ 'union all' if not loop.last }}
{% endfor %}
