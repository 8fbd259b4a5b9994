# The example shop's warehouse. A project that installs Accord never reads this file.
accord_example_shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: target/shop.duckdb
      threads: 4
