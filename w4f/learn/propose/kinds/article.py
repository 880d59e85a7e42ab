"""The fields of an article's page."""

from __future__ import annotations

import re
from itertools import islice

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


def suggest(index: PageIndex) -> list[Suggestion]:
    marks = Landmarks.of(index)

    def given(*paths: str) -> list[str]:
        return embedded.property_rules(index, "Article", *paths)

    title = given("headline") + state.rules(index, "title") + common.name_rules(index)
    author = _given_author(index) or state.rules(index, "author") or _shown_author(index)
    date = given("datePublished", "dateCreated") + marks.meta_rules(*_DATE_METAS)
    date += state.rules(index, "datepublished", "publishedat", "date") + _shown_date(index)
    return [
        Suggestion("title", title),
        Suggestion("author", author, may_agree=True),
        Suggestion("date", date, DATE, may_agree=True),
        Suggestion("body", body.rules(index) + state.rules(index, "body", "content")),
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
