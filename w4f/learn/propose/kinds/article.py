"""The fields of an article's page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ....runtime.engines import BLOCKS, Node
from ...pages.page_index import PageIndex
from ..suggestions import Suggestion
from ..survey import embedded, locators
from ..survey.landmarks import Landmarks
from ..value_types import DATE
from . import body, common, state

_AUTHOR = "[rel~=author], [itemprop~=author], [class*=author i], [class*=byline i], [class*=byline i] a"
_DATE = "time, [class*=date i], [class*=publish i], [class*=posted i], [class*=timestamp i]"
_DATE_METAS = ("article:published_time", "datepublished", "pubdate", "publishdate", "date", "dc.date", "dc.date.issued")
_DATE_IN_TEXT = r"\d{4}-\d\d-\d\d|\d\d?\w{0,2}\.? \w+\.?,? \d{4}|\w+\.? \d\d?\w{0,2},? \d{4}|\d\d?[./]\d\d?[./]\d{4}"
_AUTHOR_LENGTHS, _DATE_LENGTHS = range(3, 60), range(6, 80)
_MAX_DATES = 2
# A byline that no class names is a line of at most this length, within so many texts after the headline.
_MAX_BYLINE, _BYLINE_REACH = 100, 6
_AUTHOR_IN_BYLINE = r"\b[Bb]y:? (\p{Lu}[\w.'’-]*(?: (?:and |& )?\p{Lu}[\w.'’-]*)*)"
_BYLINE = re.compile(r"(?i)(?:^|posted |written |published |\d,? |[|·•] )by:? ")


def suggest(index: PageIndex) -> list[Suggestion]:
    title = embedded.property_rules(index, "Article", "headline") + state.rules(index, "title")
    return [
        Suggestion("title", title + common.name_rules(index)),
        *byline(index),
        Suggestion("body", body.rules(index) + state.rules(index, "body", "content")),
    ]


def byline(index: PageIndex) -> list[Suggestion]:
    """The fields `author` and `date`."""
    author = _given_author(index) or state.rules(index, "author") or _shown_author(index) or _byline_author(index)
    date = embedded.property_rules(index, "Article", "datePublished", "dateCreated")
    date += Landmarks.of(index).meta_rules(*_DATE_METAS)
    date += state.rules(index, "datepublished", "publishedat", "date") + _shown_date(index)
    return [
        Suggestion("author", author, may_agree=True),
        Suggestion("date", date or _byline_date(index), DATE, may_agree=True),
    ]


def _given_author(index: PageIndex) -> list[str]:
    rules = embedded.property_rules(index, "Article", "author.name")
    name = embedded.property_text(index, embedded.schema_items(index, "Article")[0], "author.name") if rules else ""
    return [rule + _without_lead(name) for rule in rules]


def _without_lead(name: str) -> str:
    """The operator that takes `By` or a label such as `Text:` off an author's name, if it has one."""
    if re.match(r"\w+: ", name):
        return ', replace /^\\w+: / ""'
    return ', replace /^(?:\\w+ )?by /i ""' if re.match(r"(?i)(?:\w+ )?by ", name) else ""


def _shown_author(index: PageIndex) -> list[str]:
    marks = Landmarks.of(index)
    shown = common.named_rules(index, _AUTHOR, "author", _AUTHOR_LENGTHS)
    # These may also hold the address of a profile.
    metas = marks.meta_rules(*(name for name in ("author", "article:author") if "/" not in marks.meta(name)))
    return [f'{rule}, replace /^by:? /i ""' for rule in shown] + metas


def _shown_date(index: PageIndex) -> list[str]:
    found = []
    elements = (each for each in common.near_headline(index, _DATE) if index.length(each) in _DATE_LENGTHS)
    for element in islice(elements, _MAX_DATES):
        for path in locators.paths_to(index, element, "date published", any_position=False)[:1]:
            found += [f"{path}.getAttr(datetime)", f"{path}.txt", f"{path}.txt, match /{_DATE_IN_TEXT}/"]
    return found


def _lines_after_headline(index: PageIndex) -> Iterator[Node]:
    """The short blocks that follow the headline."""
    marks = Landmarks.of(index)
    if marks.headline is None:
        return
    start = index.text_range(marks.headline).stop
    for text in index.texts[start : start + _BYLINE_REACH]:
        line = next((each for each in index.ancestors_or_self(text) if index.dom.tag(each) in BLOCKS), None)
        if line is not None and index.length(line) <= _MAX_BYLINE and not marks.is_hidden(line):
            yield line


def _byline_author(index: PageIndex) -> list[str]:
    lines = (each for each in _lines_after_headline(index) if _BYLINE.search(index.text(each)))
    return [f"{rule}, match /{_AUTHOR_IN_BYLINE}/" for rule in _line_rules(index, lines)]


def _byline_date(index: PageIndex) -> list[str]:
    """A date in a sentence is one that the article tells of."""
    dated = (each for each in _lines_after_headline(index) if re.search(_DATE_IN_TEXT, index.text(each)))
    lines = (each for each in dated if not index.text(each).endswith("."))
    return [f"{rule}, match /{_DATE_IN_TEXT}/" for rule in _line_rules(index, lines)]


def _line_rules(index: PageIndex, lines: Iterator[Node]) -> list[str]:
    paths = (path for line in islice(lines, 1) for path in locators.paths_to(index, line, "byline", any_position=False))
    return [f"{path}.txt" for path in paths]
