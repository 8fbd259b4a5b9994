"""Random projects and events on real dbt, judged by an oracle."""
