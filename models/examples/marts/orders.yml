# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: orders
    description: One row per order.  # by accord
    config:
      contract:
        enforced: true  # by accord
      on_schema_change: append_new_columns  # by accord
      pre_hook:
        - "{{ accord.check_stored_types('contracts/orders.yml', ['order_id', 'customer_id', 'status', 'amount', 'ordered_at']) }}"  # by accord
      meta:
        owner: analytics  # by accord
        accord:  # by accord
          contract: orders
          version: 1.2.0
          owner: {team: analytics, email: analytics@example.com}
          consumers:
            - team: finance
              columns: [amount, ordered_at]
          fingerprints: |-
            accord_orders__schema: f9b0737acb
            accord_orders__stored_table: f82f805641
            accord_orders__order_id_not_null: f5c5871d7f
            accord_orders__order_id_unique: f4d2090771
            accord_orders__customer_id_not_null: f4a2f6a4b8
            accord_orders__customer_id_references: f0a460a6ff
            accord_orders__status_enum: f51cadad9f
            accord_orders__amount_range: f1b788c9e3
            accord_orders__row_count_delta: f733135d0a
            build: fe874b8a03
    data_tests:
      - accord.schema:  # by accord
          name: accord_orders__schema
          arguments:
            columns:
              order_id: bigint
              customer_id: bigint
              status: string
              amount: decimal(10,2)
              ordered_at: timestamp
          config: {severity: error, tags: [accord]}
      - accord.stored_table:  # by accord
          name: accord_orders__stored_table
          arguments:
            columns: [order_id, customer_id, status, amount, ordered_at]
            not_null: [order_id, customer_id]
            primary_key: [order_id]
          config: {severity: warn, tags: [accord]}
      - accord.row_count_delta:  # by accord
          name: accord_orders__row_count_delta
          arguments: {max_decrease: 0, max_increase: 100%}
          config: {severity: error, tags: [accord, accord_volume]}
    columns:
      - name: order_id
        data_type: bigint  # by accord
        constraints:
          - type: not_null  # by accord
          - type: primary_key  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_orders__order_id_not_null
              config: {severity: error, tags: [accord]}
          - unique:  # by accord
              name: accord_orders__order_id_unique
              config: {severity: error, tags: [accord]}
      - name: customer_id
        data_type: bigint  # by accord
        constraints:
          - type: not_null  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_orders__customer_id_not_null
              config: {severity: error, tags: [accord]}
          - accord.references:  # by accord
              name: accord_orders__customer_id_references
              arguments: {to: ref('customers'), to_field: customer_id}
              config: {severity: error, tags: [accord]}
      - name: status
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_orders__status_enum
              arguments: {values: [placed, shipped, delivered, returned]}
              config: {severity: error, tags: [accord]}
      - name: amount
        data_type: numeric(10,2)  # by accord
        config:
          meta:
            accord: {unit: EUR}  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_orders__amount_range
              arguments: {min: 0, max: 10000}
              config: {severity: error, tags: [accord]}
      - name: ordered_at
        data_type: timestamp  # by accord
        config:
          meta:
            accord: {timezone: UTC}  # by accord
