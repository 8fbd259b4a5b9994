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
              yaml_format: 3
              tests: 7
              reads: [source.accord.shop.customers]
        data_tests:  # by accord
          - accord.schema:  # by accord
              name: accord_shop_orders__schema
              description: The relation has the contract's columns and types.
              arguments:
                columns:
                  id: bigint
                  customer_id: bigint
                  status: string
                  amount_cents: bigint
                  ordered_at: timestamp
              config: {severity: error, tags: [accord], meta: {accord: {fingerprint: fd5daa004c}}}
          - accord.row_count_delta:  # by accord
              name: accord_shop_orders__row_count_delta
              description: 'Checks the rule row_count_delta: max_decrease 10%.'
              arguments: {max_decrease: 10%}
              config: {severity: error, tags: [accord, accord_volume], meta: {accord: {fingerprint: f63c666e2f}}}
        columns:  # by accord
          - name: id
            data_type: bigint  # by accord
            data_tests:
              - accord.required:  # by accord
                  name: accord_shop_orders__id_not_null
                  description: Each value of id must be given.
                  config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f9d46a4a6b}}}
              - accord.unique_key:  # by accord
                  name: accord_shop_orders__id_unique
                  description: No two rows may have the same id.
                  config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f31143de1b}}}
          - name: customer_id
            data_type: bigint  # by accord
            data_tests:
              - accord.references:  # by accord
                  name: accord_shop_orders__customer_id_references
                  description: 'Checks the rule references on customer_id: to shop.customers, to_fields [id].'
                  arguments:
                    to: {source: [shop, customers]}
                    to_field: id
                  config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f04277b3ad}}}
          - name: status
            data_type: text  # by accord
            data_tests:
              - accord.enum:  # by accord
                  name: accord_shop_orders__status_enum
                  description: Each value of status must be one of placed, shipped, delivered, returned.
                  arguments: {values: [placed, shipped, delivered, returned]}
                  config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f51cadad9f}}}
          - name: amount_cents
            data_type: bigint  # by accord
            data_tests:
              - accord.range:  # by accord
                  name: accord_shop_orders__amount_cents_range
                  description: Each value of amount_cents must be at least 0.
                  arguments: {min: 0}
                  config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f779438b13}}}
          - name: ordered_at
            data_type: timestamp  # by accord
