models:
  - name: by_hand
    data_tests:
      - accord.row_count_delta: {arguments: {max_decrease: 2}}
    columns:
      - name: amount
        data_tests:
          - accord.drift: {arguments: {of: max, max_change: 25%}}
