"""The grammar of the .w4f language, shipped as package data."""
