"""The classes and ids of a page's elements, and how common each is. All of these are cached with `Page.once`."""

from __future__ import annotations

from collections import Counter, defaultdict

from ....runtime.engines import Node
from ....runtime.extract import steps
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.selectors import STYLE_WORDS, looks_generated
from ...pages.texts import words

_NAMING = ("class", "id", "itemprop", "rel", "name", "property", "data-testid", "data-test", "data-qa")


def classes_of(page: Page, element: Node) -> frozenset[str]:
    """An element's classes, with its id and the values of its other naming attributes."""
    return frozenset(" ".join(page.dom.attr(element, attribute) or "" for attribute in _NAMING).split())


def words_of(page: Page, element: Node) -> frozenset[str]:
    """The words in an element's classes that say what it is: none that is generated or about its style."""
    # A colon marks a utility class such as `md:flex`, except in Open Graph's names.
    names = (name for name in page.once(classes_of, element) if ":" not in name[3:] or name.startswith("og:"))
    parts = (part for name in names for part in name.split("__") if not looks_generated(part))
    return frozenset().union(*map(words, parts)) - STYLE_WORDS


def elements_by_class(page: Page) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for element in PageIndex.of(page).elements(page.top):
        for name in page.once(classes_of, element):
            found[name].append(element)
    return dict(found)


def class_counts(page: Page) -> Counter[str]:
    """For each class, how many differently named elements have it. The items of one list count once."""
    distinct = {page.once(classes_of, element) for element in PageIndex.of(page).elements(page.top)}
    return Counter(name for names in distinct for name in names)


def word_counts(page: Page) -> Counter[str]:
    """For each word, how many differently named elements have it in their classes."""
    distinct = {page.once(words_of, element) for element in PageIndex.of(page).elements(page.top)}
    return Counter(word for names in distinct for word in names)


def item_signature(page: Page, element: Node) -> tuple[str, str, str | None]:
    """What the items of a list share even across its groups: their signature, and their parent's tag and class."""
    parent = page.dom.parent(element)
    return PageIndex.of(page).signature(element), page.dom.tag(parent), steps.attr(page, parent, "class")


def elements_by_signature(page: Page) -> dict[object, list[Node]]:
    """The elements by their `item_signature`, in document order."""
    found: dict[object, list[Node]] = defaultdict(list)
    for element in PageIndex.of(page).elements(page.root):
        found[item_signature(page, element)].append(element)
    return dict(found)
