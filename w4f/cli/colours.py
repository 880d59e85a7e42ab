"""Prints specs, in colour where a person reads them."""

from __future__ import annotations

import os
import sys

from ..terminal import harmless

# By Pygments' tokens. These can be read on a light terminal and on a dark one.
_COLOURS = {
    "": "",
    "Comment": "cyan",
    "Keyword": "magenta",
    "Keyword.Type": "brightblue",
    "Name.Class": "brightblue",
    "Name.Function": "brightblue",
    "Name.Variable": "**",
    "Operator.Word": "magenta",
    "String": "green",
    "String.Regex": "yellow",
}


def print_spec(text: str) -> None:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        print(text, end="", flush=True)
        return
    from pygments import highlight
    from pygments.formatters.terminal import TerminalFormatter
    from pygments.token import string_to_tokentype

    from ..hel.highlighting import W4fLexer

    scheme = {string_to_tokentype(token): (colour, colour) for token, colour in _COLOURS.items()}
    coloured = highlight(harmless(text), W4fLexer(stripnl=False), TerminalFormatter(colorscheme=scheme))
    # The text stream would write our own escapes out, as it does a page's.
    sys.stdout.flush()
    sys.stdout.buffer.write(coloured.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()
