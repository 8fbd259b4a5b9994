sources:
  - name: raw
    schema: main
    tables:
      - name: arrivals
        config:  # by accord
          meta:
            accord:  # by accord
              contract: arrivals
              version: 1.0.0
              fingerprints: |-
                accord_raw_arrivals__schema: f12b2ee3ad
                accord_raw_arrivals__id_unique: f8515bf6c7
                accord_raw_arrivals__amount_range: fd274ef7d8
              new_rows: {field: id, lookback: 0}
        data_tests:  # by accord
          - accord.schema:  # by accord
              name: accord_raw_arrivals__schema
              arguments:
                columns: {id: integer, amount: integer, loaded_at: timestamp}
              config: {severity: error, tags: [accord]}
        columns:  # by accord
          - name: id
            data_type: integer  # by accord
            data_tests:
              - accord.unique_key:  # by accord
                  name: accord_raw_arrivals__id_unique
                  config: {severity: error, tags: [accord]}
          - name: amount
            data_type: integer  # by accord
            data_tests:
              - accord.range:  # by accord
                  name: accord_raw_arrivals__amount_range
                  arguments: {min: 0}
                  config: {severity: error, tags: [accord]}
          - name: loaded_at
            data_type: timestamp  # by accord
