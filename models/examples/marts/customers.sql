{{ config(materialized='table') }}

select customer_id, email, country, count(order_id) as order_count
from {{ ref('stg_customers') }}
left join {{ ref('stg_orders') }} using (customer_id)
group by customer_id, email, country
