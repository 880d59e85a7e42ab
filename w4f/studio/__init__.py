"""The local web app behind `w4fc studio`. It has no public Python interface."""

__all__: list[str] = []
