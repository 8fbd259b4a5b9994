"""Adds to a user's YAML line by line, and takes it all away again.

Every run starts from the user's own lines (`marks`), notes what to add (`draft`), and splices that
in (`splice`). The file is the only record of what Accord owns. `in_place` makes the permanent edits
of `accord import --update`.
"""
