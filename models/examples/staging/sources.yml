version: 2

sources:
  - name: shop
    description: What the shop's application exports. DuckDB reads the files where they lie.
    tables:
      - name: customers
        config:
          external_location: read_csv('models/examples/data/customers.csv')

      # `--vars '{load: bad}'` swaps in a load that breaks the contract.
      - name: orders
        description: Every order, as the shop's application exports it.  # by accord
        config:
          external_location: read_csv('models/examples/data/orders_{{ var("load", "good") }}.csv')
          meta:  # by accord
            owner: checkout  # by accord
            accord:  # by accord
              contract: raw_orders
              version: 1.0.0
              owner: {team: checkout, email: checkout@example.com}
              consumers: [analytics]
              fingerprints: |-
                accord_shop_orders__schema: fd5daa004c
                accord_shop_orders__id_not_null: f9d46a4a6b
                accord_shop_orders__id_unique: f31143de1b
                accord_shop_orders__customer_id_references: f04277b3ad
                accord_shop_orders__status_enum: f51cadad9f
                accord_shop_orders__amount_cents_range: f779438b13
                accord_shop_orders__row_count_delta: f63c666e2f
        data_tests:  # by accord
          - accord.schema:  # by accord
              name: accord_shop_orders__schema
              arguments:
                columns:
                  id: bigint
                  customer_id: bigint
                  status: string
                  amount_cents: bigint
                  ordered_at: timestamp
              config: {severity: error, tags: [accord]}
          - accord.row_count_delta:  # by accord
              name: accord_shop_orders__row_count_delta
              arguments: {max_decrease: 10%}
              config: {severity: error, tags: [accord, accord_volume]}
        columns:  # by accord
          - name: id
            data_type: bigint  # by accord
            data_tests:
              - not_null:  # by accord
                  name: accord_shop_orders__id_not_null
                  config: {severity: error, tags: [accord]}
              - unique:  # by accord
                  name: accord_shop_orders__id_unique
                  config: {severity: error, tags: [accord]}
          - name: customer_id
            data_type: bigint  # by accord
            data_tests:
              - accord.references:  # by accord
                  name: accord_shop_orders__customer_id_references
                  arguments: {to: "source('shop', 'customers')", to_field: id}
                  config: {severity: error, tags: [accord]}
          - name: status
            data_type: text  # by accord
            data_tests:
              - accord.enum:  # by accord
                  name: accord_shop_orders__status_enum
                  arguments: {values: [placed, shipped, delivered, returned]}
                  config: {severity: error, tags: [accord]}
          - name: amount_cents
            data_type: bigint  # by accord
            data_tests:
              - accord.range:  # by accord
                  name: accord_shop_orders__amount_cents_range
                  arguments: {min: 0}
                  config: {severity: error, tags: [accord]}
          - name: ordered_at
            data_type: timestamp  # by accord
