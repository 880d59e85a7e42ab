"""Learns a whole spec from examples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..archives.unpacking import read_page
from ..compiler import check, compile_wrapper
from ..compiler.checker import locales
from ..hel import nodes as n
from ..hel.diagnostics import Source, printable
from ..hel.parser import parse
from ..hel.printer import quote, show_rule
from .examples import Example, ExamplesError
from .induce.induction import NOTATIONS, Inducer, LearnedField, Problem, ScopedExample
from .induce.runner import RuleRunner
from .naming import record_class, singular
from .pages.page_index import PageIndex
from .propose import pagination
from .propose.proposals import propose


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
    """Learns a spec that gives what the examples want. If none wants anything, it proposes rules for the first page.

    `locale` says how the pages write numbers; without it, that is found from the examples.
    Raises `ExamplesError`, `OSError`, or `ExtractionError` for what is not an HTML page.
    """
    examples = list(examples)
    if not examples:
        raise ExamplesError("there are no examples to learn from")
    if locale is not None and not _is_locale(locale):
        raise ExamplesError(f"{locale!r} is not a known locale; write one such as en_GB or de")
    opener = compile_wrapper(Source("EXTRACTION_RULES { title = h1.txt; }"))
    documents = (read_page(example.page, opener.options.max_page_bytes) for example in examples)
    indexes = [PageIndex.of(opener.open(document, tidy=True)) for document in documents]
    for at, index in enumerate(indexes):
        if index.page.name == "the page" and len(indexes) > 1:
            index.page.name = f"page {at + 1}"
    inducer = Inducer(locale or "en", [locale] if locale else _notations(indexes[0]))
    if any(example.want or example.reject for example in examples):
        scoped = [
            ScopedExample(index.scope, each.want, each.reject) for index, each in zip(indexes, examples, strict=True)
        ]
        fields = inducer.fields(RuleRunner(tuple(indexes)), scoped)
        lists = [isinstance(value, list | tuple) for each in examples for value in each.want.values() if value]
        listing = all(lists) or any(_is_records(value) for each in examples for value in each.want.values())
    else:
        fields, listing = propose(indexes[0])
    if fields and listing and all(each.name != "next" for each in fields):
        fields += _next_page(indexes)
    text = _text(fields, inducer.failures, locale) if fields else None
    return Learned(text, tuple(inducer.failures), tuple(inducer.remarks))


def _is_records(value: object) -> bool:
    return isinstance(value, list | tuple) and any(hasattr(item, "keys") for item in value)


def _is_locale(name: str) -> bool:
    try:
        locales.numbers(name)
    except LookupError:
        return False
    return True


def _notations(index: PageIndex) -> list[str]:
    """The locales to try for numbers. The page's own language comes first, since a small number fits all."""
    language = (index.dom.attr(index.page.root, "lang") or "en").strip().replace("-", "_")
    own = [language] if not language.lower().startswith("en") and _is_locale(language) else []
    return list(dict.fromkeys([*own, *NOTATIONS]))


def _next_page(indexes: Sequence[PageIndex]) -> list[LearnedField]:
    paths = pagination.link_paths(indexes, {index: pagination.next_link(index) for index in indexes})
    return [LearnedField("next", "Link[Page] | None", (f"{path}.click()",)) for path in paths[:1]]


def _text(fields: Sequence[LearnedField], failures: Sequence[Problem], locale: str | None) -> str:
    (kind,) = parse("EXTRACTION_RULES {" + "".join(f"{each};" for each in fields) + "}").kinds
    taken = {"Page"}
    lines = [show_rule(_with_classes(rule, taken)) for rule in kind.rules]
    lines += [f"// Not learned: {printable(str(failure))}" for failure in failures]
    options = f"OPTIONS {{ locale: {quote(locale)}; }}\n\n" if locale else ""
    text = options + "EXTRACTION_RULES {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
    check(Source(text))
    return text


def _with_classes(rule: n.Field, taken: set[str]) -> n.Field:
    """Gives each record a class whose name is its own, and for the items of a list is in the singular."""
    chain = rule.choice.chains[0]
    if not (isinstance(chain.head, n.Path) and chain.tail and isinstance(fork := chain.tail[-1], n.Fork) and rule.name):
        return rule
    many = any(step.many for step in chain.head.steps)
    name = record_class(singular(rule.name.text) if many else rule.name.text, taken)
    taken.add(name)
    inner = n.Fork(tuple(_with_classes(branch, taken) for branch in fork.branches))
    type_ = n.Type("list", (n.Type(name),)) if many else n.Type(name, optional=True)
    return n.Field(rule.name, type_, n.Choice((n.Chain(chain.head, (*chain.tail[:-1], inner)),)))
