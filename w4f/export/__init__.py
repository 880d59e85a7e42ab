"""Results as files: one writer for each format."""

from .formats import FORMATS
from .layout import OutputError, Results, list_fields
from .writer import Encoder, Output, Writer, flat_table

__all__ = ["FORMATS", "Encoder", "Output", "OutputError", "Results", "Writer", "flat_table", "list_fields"]
