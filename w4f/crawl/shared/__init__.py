"""A run of a job that several workers share."""
