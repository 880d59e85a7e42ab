"""A job in PostgreSQL, which several workers may share."""
