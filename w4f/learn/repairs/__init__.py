"""Noticing and repairing what a site's redesign breaks."""
