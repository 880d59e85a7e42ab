"""Downloading the values of `File` fields."""
