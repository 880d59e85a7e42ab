"""Rules from examples."""
