"""The layout of generated code, shipped as package data."""
