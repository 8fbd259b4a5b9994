"""All that knows a dbt project: its resources, the YAML that is planned for them, and its dbt."""
