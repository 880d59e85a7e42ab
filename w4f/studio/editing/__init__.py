"""What clicks do to a spec."""
