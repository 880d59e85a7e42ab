"""Nested String Lists, and their mapping onto typed values."""
