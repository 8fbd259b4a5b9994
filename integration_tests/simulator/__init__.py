"""Random projects and events on real dbt, judged by an oracle. See docs/simulator.md."""
