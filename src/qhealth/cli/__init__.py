"""The `qhealth` command: parse, call, print."""
