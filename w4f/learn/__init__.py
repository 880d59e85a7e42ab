"""Rules from examples, and noticing and mending what a site's redesign breaks."""
