{{ config(materialized='incremental', unique_key='order_id') }}

select order_id, customer_id, status, amount, ordered_at
from {{ ref('stg_orders') }}
{% if is_incremental() %}
where ordered_at >= (select max(ordered_at) - interval '3 days' from {{ this }})
{% endif %}
