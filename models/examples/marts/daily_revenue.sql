select cast(ordered_at as date) as order_date, cast(sum(amount) as decimal(12, 2)) as revenue
from {{ ref('orders') }}
where status <> 'returned'
group by 1
