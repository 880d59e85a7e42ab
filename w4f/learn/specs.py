"""Learns a whole spec from examples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from ..archives.unpacking import read_page
from ..compiler import check, compile_wrapper
from ..compiler.checker import locales
from ..hel import nodes as n
from ..hel.diagnostics import Source, printable
from ..hel.formatter import format_spec
from ..hel.parser import parse
from ..hel.printer import quote, show
from ..nsl.errors import ExtractionError
from ..runtime.document import Html
from ..runtime.wrapper import Wrapper
from .examples import Example, ExamplesError
from .induce.induction import NOTATIONS, Inducer, LearnedField, Problem, ScopedExample, scalars
from .induce.readings import typed_value
from .induce.runner import RuleRunner
from .naming import record_class, singular
from .pages.opening import open_pages
from .pages.page_index import PageIndex
from .propose import pagination
from .propose.proposals import propose
from .propose.records import DETAIL_KIND
from .propose.suggestions import settle_list, with_unique_names
from .propose.survey import tables
from .propose.value_types import TypeChooser

_DETAIL_RULES = f"""
// The pages that the list links to. For their rules, run `w4fc learn` on one of them.
EXTRACTION_RULES {DETAIL_KIND} {{
  title = h1.txt;
}}
"""


@dataclass(frozen=True)
class Learned:
    """The result of `learn`.

    `spec` is the spec's text, or `None` if no field was learned. `failures` are the fields that it lacks, and `remarks`
    say where a rule departs from its examples.
    """

    spec: str | None
    failures: tuple[Problem, ...] = ()
    remarks: tuple[Problem, ...] = ()


def learn(examples: Iterable[Example], *, locale: str | None = None) -> Learned:
    """Learns a spec that gives what the examples want. If none wants anything, it proposes rules for their pages.

    `locale` says how the pages write numbers; without it, that is found from the examples.
    Raises `ExamplesError`, `OSError`, or `ExtractionError` for a page that is neither HTML nor JSON.
    """
    examples = list(examples)
    if not examples:
        raise ExamplesError("there are no examples to learn from")
    _check_locale(locale)
    if not any(example.want or example.reject for example in examples):
        return Learned(proposed_spec([example.page for example in examples], locale=locale))
    indexes = open_pages([example.page for example in examples])
    for at, index in enumerate(indexes):
        if index.page.name == "the page" and len(indexes) > 1:
            index.page.name = f"page {at + 1}"
    notations = _notations(indexes[0], locale)
    if any(isinstance(typed_value(value), date) for example in examples for value in scalars(example.want)):
        # The names of months are those of the spec's locale.
        locale = locale or _own_locale(indexes[0])
    inducer = Inducer(locale or "en", notations)
    scoped = [ScopedExample(index.scope, each.want, each.reject) for index, each in zip(indexes, examples, strict=True)]
    fields = inducer.fields(RuleRunner(tuple(indexes)), scoped)
    lists = [isinstance(value, list | tuple) for each in examples for value in each.want.values() if value]
    listing = all(lists) or any(_is_records(value) for each in examples for value in each.want.values())
    if fields and listing and indexes[0].scope.has_markup and all(each.name != "next" for each in fields):
        fields += pagination.next_field(indexes)
    text = _text(fields, inducer.failures, locale) if fields else None
    return Learned(text, tuple(inducer.failures), tuple(inducer.remarks))


def proposed_spec(pages: Sequence[Html], *, locale: str | None = None) -> str | None:
    """A spec for pages of one kind that come without examples; `None` if they hold nothing to propose.

    It runs on each of the pages. Raises `OSError`, or `ExtractionError` for what is not an HTML page.
    """
    indexes, drop = _indexes_without_hidden_cell_text(pages)
    # A page that is given twice shows nothing about what differs.
    indexes = list({index.page.markup: index for index in indexes}.values())
    chooser = _type_chooser(indexes[0], locale)
    fields, locale = propose(indexes, chooser), chooser.locale
    if fields and not _runs(_text(fields, (), locale, drop), indexes):
        fields = [each for each in fields if _runs(_text([each], (), locale, drop), indexes)]
    return _text(fields, (), locale, drop) if fields else None


class TableSpecs:
    """The tables of a page that hold data, and specs that read them."""

    def __init__(self, page: Html, *, locale: str | None = None) -> None:
        _check_locale(locale)
        (self._index,), self._drop = _indexes_without_hidden_cell_text([page])
        self._chooser = _type_chooser(self._index, locale)
        self.tables = tables.data_tables(self._index)

    def left_out(self, table: tables.DataTable) -> list[str]:
        """The texts of the rows below a table's header that are no records, since they have only one cell."""
        return list(map(self._index.text, tables.lone_rows(self._index, table)))

    def spec(self, chosen: Sequence[tables.DataTable]) -> str | None:
        """A spec with a list for each of these tables; `None` if none can be read."""
        index, chooser = self._index, self._chooser
        settled = (settle_list(RuleRunner((index,)), chooser, each) for each in tables.suggestions(index, chosen))
        fields = with_unique_names(list(filter(None, settled)))
        return _text(fields, (), chooser.locale, self._drop) if fields else None


def _type_chooser(index: PageIndex, locale: str | None) -> TypeChooser:
    """Without a locale, the spec gets the page's language, in which the names of its months are."""
    return TypeChooser(locale or _own_locale(index), _notations(index, locale))


def _opener(drop: str = "") -> Wrapper:
    return compile_wrapper(Source(_options(None, drop) + "EXTRACTION_RULES { title = h1.txt; }"))


def _indexes_without_hidden_cell_text(pages: Sequence[Html]) -> tuple[list[PageIndex], str]:
    """The pages without the sort keys and footnotes of their tables, and the selector that drops those."""
    opener = _opener()
    documents = [read_page(page, opener.options.max_page_bytes) for page in pages]
    opened = [opener.open(document, tidy=True) for document in documents]
    if drop := tables.dropped_selector(opened):
        opener = _opener(drop)
        opened = [opener.open(document, tidy=True) for document in documents]
    return [PageIndex.of(page) for page in opened], drop


def _runs(spec: str, indexes: Sequence[PageIndex]) -> bool:
    wrapper = compile_wrapper(Source(spec))
    try:
        for index in indexes:
            wrapper.typed(index.page, wrapper.default)
    except ExtractionError:
        return False
    return True


def _is_records(value: object) -> bool:
    return isinstance(value, list | tuple) and any(hasattr(item, "keys") and not typed_value(item) for item in value)


def _check_locale(locale: str | None) -> None:
    if locale is not None and not _is_locale(locale):
        raise ExamplesError(f"{locale!r} is not a known locale; write one such as en_GB or de")


def _is_locale(name: str) -> bool:
    try:
        locales.numbers(name)
    except LookupError:
        return False
    return True


def _notations(index: PageIndex, locale: str | None) -> list[str]:
    """The locales to try for numbers. The page's own language comes first, since a small number fits all."""
    if locale:
        return [locale]
    return list(dict.fromkeys(filter(None, [_own_locale(index), *NOTATIONS])))


def _own_locale(index: PageIndex) -> str | None:
    """The language that a page declares, unless that is English."""
    language = (index.dom.attr(index.page.root, "lang") or "en").strip().replace("-", "_")
    return str(locales.find(language)) if not language.lower().startswith("en") and _is_locale(language) else None


def _text(fields: Sequence[LearnedField], failures: Sequence[Problem], locale: str | None, drop: str = "") -> str:
    (kind,) = parse("EXTRACTION_RULES {" + "".join(f"{each};" for each in fields) + "}").kinds
    taken = {"Page", DETAIL_KIND}
    lines = [f"{show(_with_classes(rule, taken))};" for rule in kind.rules]
    lines += [f"// Not learned: {printable(str(failure))}" for failure in failures]
    text = _options(locale, drop) + "EXTRACTION_RULES {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
    if any(f"Link[{DETAIL_KIND}]" in str(each) for each in fields):
        text += _DETAIL_RULES
    check(Source(text))
    return format_spec(text)


def _options(locale: str | None, drop: str) -> str:
    settings = "".join(f"{name}: {quote(value)}; " for name, value in (("locale", locale), ("drop", drop)) if value)
    return f"OPTIONS {{ {settings}}}\n\n" if settings else ""


def _with_classes(rule: n.Field, taken: set[str]) -> n.Field:
    """Gives each record a class whose name is its own, and for the items of a list is in the singular."""
    chain = rule.choice.chains[0]
    if not (chain.tail and isinstance(fork := chain.tail[-1], n.Fork) and rule.name):
        return rule
    if rule.type:
        many = rule.type.name == "list"
    else:
        # A fork after operators takes apart the items of a JSON array.
        many = len(chain.tail) > 1 or (isinstance(chain.head, n.Path) and any(step.many for step in chain.head.steps))
        many = many or (isinstance(chain.head, n.JsonLd) and chain.head.index == n.EVERY)
    name = record_class(singular(rule.name.text) if many else rule.name.text, taken)
    taken.add(name)
    inner = n.Fork(tuple(_with_classes(branch, taken) for branch in fork.branches))
    type_ = n.Type("list", (n.Type(name),)) if many else n.Type(name, optional=True)
    return n.Field(rule.name, type_, n.Choice((n.Chain(chain.head, (*chain.tail[:-1], inner)),)))
