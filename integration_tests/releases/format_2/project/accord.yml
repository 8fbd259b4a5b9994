adapter: duckdb  # by accord
test_syntax: arguments  # by accord
