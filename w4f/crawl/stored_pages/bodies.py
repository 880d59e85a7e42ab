"""Pages' bodies, packed with zstd.

The pages of one kind on one site share most of their markup. So one of them serves as a dictionary for the others,
which makes them several times smaller than each would be alone, and quicker to pack.
"""

from __future__ import annotations

import sys
from collections import Counter
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from xxhash import xxh3_128_digest

from ..model import damaged
from ..store import Store
from ..store.records import StoredBody

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
# A dictionary takes the room of one more page, so a site gets one only when it has shown this many of a kind.
_PAGES_BEFORE_DICTIONARY = 4
# These keep the memory for dictionaries at some tens of megabytes.
_DICTIONARY_BYTES = 2**19
_DICTIONARIES = 32


class _Dictionary(NamedTuple):
    body: StoredBody
    compressor: zstd.ZstdCompressor


def body_digest(data: bytes, host: str) -> bytes:
    """A cryptographic hash of a page would cost as much as packing it.

    Collisions of this one can be made on purpose, so each host has digests of its own, and can confuse only its pages.
    """
    return _host_digest(host) + xxh3_128_digest(data)


@lru_cache(maxsize=4096)
def _host_digest(host: str) -> bytes:
    return blake2b(host.encode(), digest_size=8).digest()


class Packer:
    """Packs the bodies of one run. It is for one thread."""

    def __init__(self) -> None:
        self._plain = zstd.ZstdCompressor(options=_OPTIONS)
        self._seen = Counter[tuple[str, str]]()
        self._dictionaries: dict[tuple[str, str], _Dictionary] = {}

    def pack(self, data: bytes, digest: bytes, host: str, kind: str) -> StoredBody:
        group = (host, kind)
        if group not in self._dictionaries and len(self._dictionaries) < _DICTIONARIES:
            self._seen[group] += 1
            if self._seen[group] > _PAGES_BEFORE_DICTIONARY:
                self._dictionaries[group] = self._dictionary(data, host)
        body, compressor = self._dictionaries.get(group) or (None, self._plain)
        return StoredBody(digest, compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME), body)

    def _dictionary(self, page: bytes, host: str) -> _Dictionary:
        # The prefix keeps zstd from taking a page for a trained dictionary.
        data = b"w4f dictionary\n" + page[:_DICTIONARY_BYTES]
        body = StoredBody(b"d" + body_digest(data, host), self._plain.compress(data, zstd.ZstdCompressor.FLUSH_FRAME))
        content = zstd.ZstdDict(data, is_raw=True).as_digested_dict
        return _Dictionary(body, zstd.ZstdCompressor(options=_OPTIONS, zstd_dict=content))


class Unpacker:
    """Reads the bodies of a store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._dictionary = lru_cache(_DICTIONARIES)(lambda digest: zstd.ZstdDict(self.unpack(digest), is_raw=True))

    def unpack(self, digest: bytes) -> bytes:
        with damaged("a stored page"):
            if (found := self._store.body(digest)) is None:
                raise LookupError(digest)
            packed, dictionary = found
            try:
                return zstd.decompress(packed, self._dictionary(dictionary) if dictionary else None)
            except zstd.ZstdError as error:
                raise ValueError(error) from None
