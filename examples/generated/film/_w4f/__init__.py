"""The parts of the W4F runtime that this wrapper uses."""
