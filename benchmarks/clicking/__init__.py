"""A simulated person who teaches the studio by clicks."""
