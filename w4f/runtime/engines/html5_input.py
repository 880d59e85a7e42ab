"""How the `lxml` engine reads a page: html5lib's byte stream and tokenizer."""

from __future__ import annotations

import codecs
import re
from io import StringIO
from typing import Any

import webencodings
from html5lib._inputstream import HTMLBinaryInputStream
from html5lib._tokenizer import HTMLTokenizer
from html5lib.constants import digits, hexDigits, replacementCharacters
from webencodings.labels import LABELS

# Below this chardet has seen a stray £ or ©, not a language, and a browser's default is the better reading.
_LEAST_CONFIDENCE = 0.1
_TELLING_BYTE = re.compile(rb"[\x1b\x80-\xff]")
# What a page means when it declares one of these in its own markup.
_DECLARED = {"utf-16be": "utf-8", "utf-16le": "utf-8", "x-user-defined": "windows-1252"}
# Python's codec has no character for five bytes that the web's has.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


class _Bytes(HTMLBinaryInputStream):
    """The standard's order: a byte-order mark, the transport's word, a `meta`, and then a guess."""

    def detectBOM(self) -> webencodings.Encoding | None:
        self.rawStream.seek(0)  # html5lib calls `reset` once before it knows the encoding.
        return super().detectBOM()

    def detectEncodingMeta(self) -> webencodings.Encoding | None:
        declared = super().detectEncodingMeta()
        if declared is None:
            return _guess(self.rawStream.getvalue())
        return webencodings.lookup(_DECLARED.get(declared.name, declared.name))

    def changeEncoding(self, newEncoding: str | bytes | None) -> None:
        label = newEncoding.decode("latin-1") if isinstance(newEncoding, bytes) else newEncoding
        if declared := webencodings.lookup(label or ""):
            super().changeEncoding(_DECLARED.get(declared.name, declared.name))

    def reset(self) -> None:
        super().reset()
        data, encoding = self.rawStream.read(), self.charEncoding[0]
        if encoding.name == "windows-1252":
            text = codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0]
        elif encoding.name == "gbk":
            text = data.decode("gb18030", "replace")
        else:
            text = encoding.codec_info.decode(data, "replace")[0]
        self.dataStream = StringIO(text)


def _guess(data: bytes) -> webencodings.Encoding | None:
    """html5lib would ask chardet itself, but does not know the names that it answers with."""
    if (first := _TELLING_BYTE.search(data)) is None:
        return None
    import chardet

    # chardet reads only the start of what it is given.
    sample = data[max(first.start() - 1024, 0) :]
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if found["encoding"] is None or found["confidence"] < _LEAST_CONFIDENCE:
        return None
    codec = codecs.lookup(found["encoding"]).name
    known = filter(None, map(webencodings.lookup, LABELS))
    return webencodings.lookup(found["encoding"]) or next((e for e in known if e.codec_info.name == codec), None)


class Tokenizer(HTMLTokenizer):
    def __init__(self, markup: str | bytes, encoding: str | None, parser: Any) -> None:
        super().__init__(markup if isinstance(markup, str) else "", parser)
        if isinstance(markup, bytes):
            self.stream = _Bytes(markup, transport_encoding=encoding, useChardet=False)

    def consumeNumberEntity(self, isHex: bool | None) -> str:
        """html5lib's own raises on more digits than `int` reads."""
        written = self.stream.charsUntil(hexDigits if isHex else digits, opposite=True).lstrip("0")
        if (after := self.stream.char()) != ";":
            self.stream.unget(after)
        code = int(written[:8] or "0", 16 if isHex else 10)
        return "\ufffd" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else replacementCharacters.get(code, chr(code))
