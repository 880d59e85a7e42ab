"""Proof that a wrapper is right: saved pages with their results, and each rule explained step by step."""

__all__: list[str] = []
