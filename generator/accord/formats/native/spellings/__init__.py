"""House styles of Accord's own format. `table` lists them, and the other modules apply it."""
