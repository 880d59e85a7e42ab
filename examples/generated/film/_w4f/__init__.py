"""This wrapper's own copy of the runtime."""
