"""What a further pass adds: its history, and what has changed since the pass before."""
