"""From a file as people save it to typed columns. docs/tables.md states the rules."""
