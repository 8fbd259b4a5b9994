select
  id as order_id,
  customer_id,
  status,
  cast(amount_cents * 0.01 as decimal(10, 2)) as amount,
  ordered_at
from {{ source('shop', 'orders') }}
