"""`accord import`: contracts drafted from what dbt and the warehouse know."""
