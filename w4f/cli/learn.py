from __future__ import annotations

import os
import re
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from ..archives.unpacking import read_page
from ..batch import Failed, pages
from ..batch.inputs import is_url
from ..compiler import compile_expression, compile_wrapper
from ..files import write_file
from ..hel.diagnostics import Source, printable
from ..learn import Example, ExamplesError, SavedPagesError, learn, read_examples
from ..learn.induce.readings import shown_value
from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json
from ..proof.glimpses import count, shorten
from ..proof.saved import folder_of, save_page
from ..runtime.document import Document, read
from ..runtime.options import Options
from ..runtime.wrapper import Wrapper
from .colours import print_spec
from .common import Address, Cache, Failure, say
from .output import keep_from

# A longer run of digits, or one that starts with 0, is a code: as a number another page's would lose its zeros.
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,17})\.[0-9]{1,9}|0|[1-9][0-9]{0,3})")
_LARGEST_PAGE = Options().max_page_bytes
# Of a folder with more pages, these first ones show well enough what differs between them.
_MAX_PAGES = 20
_INSTEAD = "give a value as NAME=VALUE, or see what it holds with w4fc outline"


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="EXAMPLES|PAGE", help="A .jsonl file, a page or a URL. Without values, also a folder or a pattern."
        ),
    ],
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME=VALUE|PAGE]...",
            help="What the one page should give; repeat a name for a list. Or more pages.",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="SPEC", help="Where to write.")] = None,
    reject: Annotated[
        list[str] | None, typer.Option("--reject", metavar="NAME=VALUE", help="A value that a field must not give.")
    ] = None,
    locale: Annotated[str | None, typer.Option("--locale", help="How the pages write numbers, as in de.")] = None,
    url: Address = None,
    save_pages: Annotated[
        bool, typer.Option("--save-pages", help="Keep the pages beside the spec, for test, drift and repair.")
    ] = False,
    cache: Cache = None,
) -> None:
    """Learn a spec from example values. With pages and no values, propose rules for what they hold."""
    if save_pages and output is None:
        raise Failure("--save-pages needs -o, since the pages are kept beside the spec")
    try:
        examples = _examples(source, values or [], reject or [], url, cache, locale)
        keep_from(
            output,
            [
                source,
                *filter(os.path.exists, values or []),
                *(each.page for each in examples if isinstance(each.page, Path)),
            ],
        )
        examples = [replace(each, page=read_page(each.page, _LARGEST_PAGE)) for each in examples]
        learned = learn(examples, locale=locale)
    except (ExamplesError, ExtractionError) as error:
        raise Failure(str(error)) from None
    for problem in learned.failures:
        say(printable(f"not learned: {problem}"))
    for problem in learned.remarks:
        say(printable(f"note: {problem}"))
    if learned.spec is None:
        nothing = "the page has no table, repeated records or labelled values; " + _INSTEAD
        if len(examples) > 1:
            nothing = "no value is on all the pages and differs between them"
        proposing = "" if learned.failures else f": {nothing}"
        raise Failure(f"no spec was written{proposing}", 1)
    if output is None:
        print_spec(learned.spec)
    else:
        write_file(output, learned.spec)
    wrapper = compile_wrapper(Source(learned.spec))
    try:
        _show(wrapper, examples[0])
        if output and save_pages:
            _save(output, wrapper, examples)
    except (ExtractionError, SavedPagesError) as error:
        raise Failure(str(error), 1) from None
    if learned.failures:
        raise typer.Exit(1)


def _examples(
    source: str, values: list[str], reject: list[str], url: str | None, cache: Path | None, locale: str | None
) -> list[Example]:
    is_json_page = bool(values) and source.lower().endswith(".json")
    if source.lower().endswith((".jsonl", ".ndjson", ".json")) and "://" not in source and not is_json_page:
        if values or reject or url:
            raise Failure("NAME=VALUE, --reject and --url are for one page; an examples file has its own values")
        try:
            return read_examples(source)
        except ExamplesError as error:
            hint = f". If the file is a page, {_INSTEAD}" if source.lower().endswith(".json") else ""
            raise Failure(f"{error}{hint}") from None
    further = [word for word in values if is_url(word) or os.path.exists(word)]
    if further and (len(further) < len(values) or reject or url):
        raise Failure("NAME=VALUE, --reject and --url are for one page; name several in a .jsonl file of examples")
    want = {name: own if len(own) > 1 else own[0] for name, own in _pairs([] if further else values, locale).items()}
    rejected = _pairs(reject, locale)
    if Path(source).suffix.lower() == ".har":
        return [Example(read_page(Path(source), _LARGEST_PAGE, url), want, rejected)]
    found = list(islice(pages(compile_expression("h1.txt"), [source, *further], url, cache=cache), _MAX_PAGES))
    if not found or (len(found) > 1 and (want or rejected)):
        raise Failure(f"{source} is not one page; name several in a .jsonl file of examples")
    return [Example(_usable(page, source, bool(want)), want, rejected) for page in found]


def _usable(page: Document | Failed, source: str, has_values: bool) -> Document:
    if isinstance(page, Failed):
        raise Failure(page.message, 1 if "://" in source else 2)
    if not has_values and re.match(rb'\W{0,4}\{\s*"', page.data if isinstance(page.data, bytes) else b""):
        raise Failure(f"{source} holds JSON; {_INSTEAD}. The name of an examples file ends in .jsonl")
    return page


def _pairs(words: list[str], locale: str | None) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not (name and equals and text.strip()):
            raise Failure(f"{word!r} is not NAME=VALUE; put a value that has spaces in quotes")
        found.setdefault(name, []).append(text.strip())
    return {name: _values(texts, locale) for name, texts in found.items()}


def _values(texts: list[str], locale: str | None) -> list[Any]:
    """Numbers, prices or dates if all the texts are of one of these kinds. Quotes keep such a value a text."""
    typed = [_typed(text, locale) for text in texts]
    kinds = {Decimal if isinstance(value, int) else type(value) for value in typed}
    if len(kinds) == 1 and None not in typed:
        return typed
    return [
        text[1:-1] if text[0] == text[-1] == '"' and _typed(text[1:-1], locale) is not None else text for text in texts
    ]


def _typed(text: str, locale: str | None) -> object:
    if _NUMBER.fullmatch(text):
        return Decimal(text) if "." in text else int(text)
    return shown_value(text, locale)


def _show(wrapper: Wrapper, example: Example) -> None:
    page = wrapper.open(example.page)
    say(printable(f"{page.name} gives:"))
    for name, value in wrapper.to_dict(wrapper.typed(page, wrapper.default)).items():
        size = f"{count(len(value), 'item')}: " if isinstance(value, list) else ""
        say(printable(f"  {name}: {size}{shorten(to_json(value), 100)}"))


def _save(spec: Path, wrapper: Wrapper, examples: list[Example]) -> None:
    for example in examples:
        markup = read(example.page, wrapper.options.max_page_bytes)
        stem = name = re.sub(r"[^\w-]+", "-", Path(markup.name or "").stem).strip("-")[:60] or "page"
        number = 1
        while (path := folder_of(spec) / f"{name}.html").exists() and path.read_bytes() != markup.data:
            number += 1
            name = f"{stem}-{number}"
        save_page(spec, wrapper, wrapper.default, name, markup)
    say(printable(f"saved {count(len(examples), 'page')} in {folder_of(spec)}"))
