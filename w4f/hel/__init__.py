"""The .w4f language: text to frozen, source-located nodes and back, and diagnostics."""

__all__: list[str] = []
