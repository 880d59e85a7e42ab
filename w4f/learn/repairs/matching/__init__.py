"""Finds the place on a new page that corresponds to a place on a saved page."""
