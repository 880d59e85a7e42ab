"""How the `lxml` engine reads a page: html5lib's byte stream and tokenizer."""

from __future__ import annotations

import codecs
import re
from io import StringIO
from typing import Any, Self

import webencodings
from html5lib import constants
from html5lib._inputstream import HTMLBinaryInputStream
from html5lib._tokenizer import HTMLTokenizer
from webencodings.labels import LABELS

from .. import xml_encoding

# Below this chardet has seen a stray £ or ©, not a language, and a browser's default is the better reading.
_LEAST_CONFIDENCE = 0.1
_MARKUP = re.compile(rb'[<>"\n]')
# What a page means when it declares one of these in its own markup.
_DECLARED = {"utf-16be": "utf-8", "utf-16le": "utf-8", "x-user-defined": "windows-1252"}
# Python's codec has no character for five bytes that the web's has.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


class _Bytes(HTMLBinaryInputStream):
    """The standard's order: a byte-order mark, the transport's word, a `meta`, an XML declaration, a guess."""

    def detectBOM(self) -> webencodings.Encoding | None:
        self.rawStream.seek(0)  # html5lib calls `reset` once before it knows the encoding.
        return super().detectBOM()

    def detectEncodingMeta(self) -> webencodings.Encoding | None:
        declared = super().detectEncodingMeta()
        if declared is None:
            data = self.rawStream.getvalue()
            return webencodings.lookup(xml_encoding(data) or "") or _guess(data)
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
    if data.isascii() and b"\x1b" not in data:
        return None
    import chardet

    # Markup would drown the few words that tell.
    sample = b" ".join(piece for piece in _MARKUP.split(data) if not piece.isascii()) or data
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if found["encoding"] is None or found["confidence"] < _LEAST_CONFIDENCE:
        return None
    codec = codecs.lookup(found["encoding"]).name
    known = filter(None, map(webencodings.lookup, LABELS))
    return webencodings.lookup(found["encoding"]) or next((e for e in known if e.codec_info.name == codec), None)


class _Growing(StringIO):
    """A string that `+=` does not copy."""

    def __iadd__(self, more: str) -> Self:
        self.write(more)
        return self

    def __str__(self) -> str:
        return self.getvalue()


class Tokenizer(HTMLTokenizer):
    """html5lib's own takes time with the square of a name's, a value's or a comment's length, and of a tag's size."""

    currentToken: Any

    def __init__(self, markup: str | bytes, encoding: str | None, parser: Any) -> None:
        super().__init__(markup if isinstance(markup, str) else "", parser)
        if isinstance(markup, bytes):
            self.stream = _Bytes(markup, transport_encoding=encoding, useChardet=False)

    def tagNameState(self) -> bool:
        self.currentToken["name"] += self.stream.charsUntil("\t\n\f />").replace("\0", "\ufffd")
        return super().tagNameState()

    def attributeNameState(self) -> bool:
        attributes = self.currentToken["data"]
        name = attributes[-1][0] + self.stream.charsUntil("\t\n\f />=").replace("\0", "\ufffd")
        attributes[-1] = [name.translate(constants.asciiUpper2Lower), _Growing()]
        self.state = self.afterAttributeNameState
        return True

    def emitCurrentToken(self) -> None:
        self.currentToken["data"] = [(name, str(value)) for name, value in self.currentToken["data"]]
        super().emitCurrentToken()

    def commentStartState(self) -> bool:
        self.currentToken["data"] = _Growing()
        return super().commentStartState()

    def consumeNumberEntity(self, isHex: bool | None) -> str:
        """html5lib's own raises on more digits than `int` reads."""
        written = self.stream.charsUntil(constants.hexDigits if isHex else constants.digits, opposite=True).lstrip("0")
        if (after := self.stream.char()) != ";":
            self.stream.unget(after)
        code = int(written[:8] or "0", 16 if isHex else 10)
        if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF:
            return "\ufffd"
        return constants.replacementCharacters.get(code, chr(code))
