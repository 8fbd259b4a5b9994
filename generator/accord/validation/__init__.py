"""Contracts outside dbt: one record in Python, and files and frames on DuckDB."""
