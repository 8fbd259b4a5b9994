"""YAML as a tree that keeps positions and the text as written."""
