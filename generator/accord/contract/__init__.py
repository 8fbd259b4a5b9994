"""The frozen, typed model of a contract. It knows no file format, warehouse or dbt."""
