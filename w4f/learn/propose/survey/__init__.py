"""Finds what a page holds: its headline, repeated regions, tables, labelled values and embedded data."""
