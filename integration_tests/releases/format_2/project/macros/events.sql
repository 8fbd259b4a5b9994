{# Each run adds two rows. With the var `bad`, the second has a negative amount. #}
{% macro events() %}
  select
    cast(day(clock) * 1000 + hour(clock) * 10 + n as integer) as id,
    cast({{ '3 - 2 * n' if var('bad', false) else 'n' }} as integer) as amount,
    clock - n * interval '1 minute' as loaded_at
  from generate_series(1, 2) numbers (n),
    (select cast('{{ var("accord_now", "2030-01-01") }}' as timestamp) as clock)
{% endmacro %}
