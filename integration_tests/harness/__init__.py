"""Real dbt on real databases."""
