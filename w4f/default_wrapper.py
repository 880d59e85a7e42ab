"""A wrapper with the default options. It downloads each `File` that no spec has made, as those of `map_to`."""

from .compiler import compile_expression

_WRAPPER = compile_expression("html.getUrl()", "turbohtml")
