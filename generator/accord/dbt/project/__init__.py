"""The user's dbt project: its settings, its resources, and the dbt that runs it."""
