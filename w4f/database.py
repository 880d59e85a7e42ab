"""Addresses of PostgreSQL, such as `postgresql://user@host/db#name`, and connections to them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import quote, unquote

if TYPE_CHECKING:
    import psycopg

_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?", re.IGNORECASE)
_MEANT_AS_ADDRESS = re.compile(r"(postg|psql|pg)[\w+]*://", re.IGNORECASE)
_ADDRESS_AS_PATH = re.compile(r"\s*postgres(ql)?(\+\w+)?:[/\\]", re.IGNORECASE)
# What other clients take for an address: JDBC's form, and libpq's keywords.
_OTHER_NOTATION = re.compile(
    r"\s*(jdbc:postgres|(host|hostaddr|port|dbname|user|password)\s*=.*\s\w+\s*=)", re.IGNORECASE
)
_SECRET_PARAMETER = re.compile(r"(?<=[?&])((?:ssl)?password)=([^&]*)&?", re.IGNORECASE)
# People do not escape a password, so it reaches to the last @. `host:5432/db?user=me@work` has none.
_PASSWORD = re.compile(r"([^:/?\[]*):(?!\d+/[^@]*\?[^@]*=)(.*)@", re.DOTALL)
_WEB_PASSWORD = re.compile(r"https?://[^:/?#]*:([^/?#]*)@", re.IGNORECASE)
# Without these, a server that has vanished would be waited for during hours. An address may give others.
_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}


class DatabaseError(ValueError):
    """An address is wrong, or cannot be used on this machine."""


@dataclass(frozen=True)
class DatabaseAddress:
    """A job or a table in PostgreSQL. Its passwords are kept apart, so its text may be shown anywhere."""

    url: str
    name: str
    passwords: tuple[tuple[str, str], ...] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.url}#{quote(self.name, safe='')}" if self.name else self.url

    def connect(self) -> psycopg.Connection[Any]:
        """A connection with no transaction under way, whose statements mark their values with `$1`."""
        import psycopg

        given = psycopg.conninfo.conninfo_to_dict(self.url)
        options: dict[str, Any] = _TIMEOUTS | {"application_name": "w4fc"} | given | dict(self.passwords)
        options["client_encoding"] = "UTF8"
        return psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **options)

    def explain(self, error: psycopg.Error) -> str:
        """One line that tells of an error of the server or its client library."""
        cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
        return f"{self}: {cause}"


Place: TypeAlias = Path | DatabaseAddress


def is_address(text: str) -> bool:
    """Whether the text names PostgreSQL."""
    scheme = _SCHEME.match(text)
    return bool(scheme and _POSTGRES.fullmatch(scheme[1]))


def place_of(given: str | os.PathLike[str] | Place) -> Place:
    """A file or an address. Text that begins as any address does is never taken for a file: it may hold a password."""
    if isinstance(given, DatabaseAddress):
        return given
    if not (isinstance(given, str) and (scheme := _SCHEME.match(given))):
        if _ADDRESS_AS_PATH.match(os.fspath(given)):
            raise DatabaseError("an address must begin with postgresql://, with two slashes, and be text, not a Path")
        if isinstance(given, str) and _OTHER_NOTATION.match(given):
            raise DatabaseError("an address must be written as postgresql://USER@HOST/DB#NAME")
        return Path(given)
    if not is_address(given):
        raise DatabaseError(f"an address must begin with postgresql://, not {scheme[0].strip()}; or name a file")
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise DatabaseError(
            'PostgreSQL needs the extra postgres: in the checkout, run pip install ".[postgres]"'
        ) from None
    return _parsed(given[scheme.end() :].rstrip())


def without_passwords(text: str) -> str:
    """The text as it may be shown, if it is an address of PostgreSQL."""
    return str(_parsed(text.partition("://")[2])) if is_address(text) else text


def password_hider(arguments: Sequence[str]) -> Callable[[str], str] | None:
    """What takes the passwords of a command's addresses out of a text, if there are any.

    It is for messages that repeat an argument without knowing what it is, such as one that stands in the wrong place.
    """
    addresses = [each.partition("://")[2] for each in arguments if _MEANT_AS_ADDRESS.search(each)]
    passwords = [found[2] for each in addresses if (found := _PASSWORD.match(each))]
    passwords += [
        value.rpartition("#")[0] or value for each in addresses for _, value in _SECRET_PARAMETER.findall(each)
    ]
    passwords += [password for each in arguments for password in _WEB_PASSWORD.findall(each)]
    if not any(passwords):
        return None
    listed = "|".join(re.escape(each) for each in sorted(passwords, key=len, reverse=True) if each)
    return partial(re.compile(f":(?:{listed})(?=@)|(?<=password=)(?:{listed})").sub, "")


def _parsed(text: str) -> DatabaseAddress:
    rest, mark, name = text.rpartition("#")
    if not mark or "@" in name:
        rest, name = text, ""
    passwords = {key.lower(): unquote(value) for key, value in _SECRET_PARAMETER.findall(rest)}
    rest = _SECRET_PARAMETER.sub("", rest).rstrip("?&")
    if found := _PASSWORD.match(rest):
        passwords.setdefault("password", unquote(found[2]))
        rest = f"{found[1].replace('@', '%40')}@{rest[found.end() :]}"
    return DatabaseAddress(f"postgresql://{rest}", unquote(name), tuple(passwords.items()))
