"""Fetching. It is written once, as steps that do no I/O; a driver does what they ask for. See `actions`."""
