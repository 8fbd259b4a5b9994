"""The code that knows about dbt: a project's resources, the YAML planned for them, and its runs."""
