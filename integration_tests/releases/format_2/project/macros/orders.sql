{# With the var `bad`, each rule about single rows is broken by the order with the id 2. #}
{% macro orders() %}
  {% set is_bad = 'n = 2' if var('bad', false) else 'false' %}
  select
    cast(case when {{ is_bad }} then 1 else n end as integer) as id,
    cast(case when {{ is_bad }} then 99 else 1 end as integer) as customer_id,
    cast(case when {{ is_bad }} then -1 else n end as decimal(8,2)) as amount,
    cast(case when {{ is_bad }} then 'LOST!' else 'paid' end as text) as status,
    cast(case when {{ is_bad }} then 'nobody' else 'a@example.com' end as text) as email,
    cast(case when {{ is_bad }} then null when n % 2 = 0 then 'eu' else 'us' end as text) as region,
    cast(case when {{ is_bad }} then array[1, 1, 7] else array[1] end as integer[]) as sizes,
    cast('{{ var("accord_now", "2030-01-01") }}' as timestamp) - n * interval '4 hours' as ordered_at,
    cast('{{ var("accord_now", "2030-01-01") }}' as timestamp) - n * interval '239 minutes' as loaded_at
  from generate_series(1, {{ var('rows', 20) }}) numbers (n)
{% endmacro %}

{% macro amounts(name='amount') %}
  select id, amount as {{ name }} from ({{ orders() }}) orders
{% endmacro %}
