"""What the declaration of a word holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from types import UnionType
from typing import Literal, TypeVar

from ..nodes import Node


@dataclass(frozen=True, eq=False)
class Word:
    """A word of the language: its name, an example of it, one line on what it does, and its code."""

    name: str
    example: str
    doc: str
    code: str = ""
    _: KW_ONLY
    # Its arguments, in order, each with the syntax that it may have. `None` among those makes it optional.
    takes: Mapping[str, type[Node] | UnionType] = field(default_factory=dict)
    # Code that gives only the first result, where that is quicker.
    first_code: str = ""
    # Whether it may be the first thing in a path that starts at the page.
    starts_path: bool = False
    # Whether it could tell that a comment was in the tree.
    sees_comments: bool = False

    @property
    def is_call(self) -> bool:
        """Whether it is written with parentheses."""
        return self.example.lstrip(".").startswith(f"{self.name}(")


@dataclass(frozen=True, eq=False, kw_only=True)
class StepWord(Word):
    """A named step. Its code gives the candidates from `node`, and may stop at `fence`."""

    # Whether the code gives an iterator and not a list.
    lazy: bool = False
    # Code that also applies the filter `keep`, where that is quicker.
    filtering_code: str = ""
    # Variables that the code uses, and that other steps from the same node can share.
    prepare: Mapping[str, str] = field(default_factory=dict)
    # What the candidates are: elements, any nodes, or the values of labels.
    finds: Literal["elements", "nodes", "labelled"] = "elements"
    # Whether it looks at single texts, so that one which a comment splits must be joined first.
    reads_texts: bool = False


class Gives(Enum):
    """What the code of a `Function` gives."""

    STRING = auto()
    # A list that takes no index.
    LIST = auto()
    # A list that takes an index, which is `[*]` if none is written.
    EVERY_ITEM = auto()
    # A list that takes an index, which is `[0]` if none is written.
    FIRST_ITEM = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Function(Word):
    """A source, a value or an operator.

    A value's code reads `node`, or `content`, which is the node without a label's colon. An operator's reads `text`.
    """

    gives: Gives = Gives.STRING
    # A value's code for a node that `.after` found, where that differs.
    labelled_code: str = ""
    # Whether the string, or an item of the list, may be `None`.
    optional: bool = False
    # Whether it gives JSON data in place of text, and whether it can take such data as its `text`.
    gives_json: bool = False
    reads_json: bool = False
    # Whether an operator takes all that came before it, as `value`, and not each string.
    takes_all: bool = False
    # Whether what it takes in that way is each innermost list, so that the shape stays as it is.
    takes_lists: bool = False
    # Constants that the code uses. Each is made from the arguments when the wrapper is imported.
    constants: Mapping[str, str] = field(default_factory=dict)
    # For an operator that is called like a tag: a regex for what must follow it, so that the tag can still be written.
    followed_by: str = ""
    # What the spec's locale gives to do it with, which the code calls `locale`.
    notation: Literal["multiples", "relative_times"] | None = None
    # What generated code calls the result.
    variable: str = "text"

    @property
    def indexed(self) -> bool:
        return self.gives in (Gives.EVERY_ITEM, Gives.FIRST_ITEM)


@dataclass(frozen=True, eq=False, kw_only=True)
class TypeWord(Word):
    """A type. The code of one that is read from a string gives the value of `text`, or `None` if it is missing."""

    # What the studio calls it.
    label: str = ""
    # Where wrappers import it from, unless Python has it built in. A module of ours begins with a dot.
    module: str = ""
    # What the locale gives to read it with. The code's `read` is the method of that which `nsl.schema.READERS` names.
    notation: Literal["numbers", "prices", "dates", "durations"] | None = None
    # What a string in parentheses after it names.
    detail: Literal["locale", "format"] | None = None
    # Whether it takes types in square brackets.
    generic: bool = False
    # Whether a value that is there can be false in Python, as 0 is.
    may_be_false: bool = False
    # Whether a spec's own kind, class or rule of this name takes its place.
    gives_way: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Setting(Word):
    """An option, or a clause of a retrieval rule."""

    # The bare words that its value may be.
    choices: tuple[str, ...] = ()


_W = TypeVar("_W", bound=Word)


def by_name(*words: _W) -> dict[str, _W]:
    return {word.name: word for word in words}
