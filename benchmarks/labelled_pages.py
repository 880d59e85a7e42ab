"""The labelled pages on which proposals are measured, and how a proposal's result is compared with a label.

The sets are Zyte's benchmarks for products and articles, and the pages of autopager, with their authors' labels.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import w4f
from w4f.learn.specs import proposed_spec

from .redesigns import CORPUS

SETS = ("products", "articles", "pagers")
_SHINGLE = 4


class LabelledPage(NamedTuple):
    path: Path
    labels: dict[str, Any]

    @property
    def site(self) -> str:
        """The name before the public suffix, so that a shop's sites in several countries are one."""
        parts = (urlsplit(self.labels["url"]).hostname or "").split(".")[:-1]
        return next((part for part in reversed(parts) if part not in ("co", "com", "org", "ac", "gov", "net")), "")


def labelled_pages(name: str) -> list[LabelledPage]:
    labels = json.loads((CORPUS / name / "truth.json").read_bytes())
    return [LabelledPage(CORPUS / name / f"{stem}.html", own) for stem, own in labels.items()]


def proposed_result(page: LabelledPage) -> dict[str, Any]:
    """What the spec that is proposed for a page gives on it."""
    spec = proposed_spec([page.path])
    if spec is None:
        return {}
    wrapper = w4f.loads(spec)
    return wrapper.to_dict(wrapper.parse(page.path, url=page.labels["url"]))


def scores(name: str, results: Sequence[tuple[LabelledPage, dict[str, Any]]]) -> dict[str, float]:
    """The figures of one set."""
    pairs = [(page.labels, result) for page, result in results]
    if name == "articles":
        return {"body": _text_f1([(labels["articleBody"], result.get("body") or "") for labels, result in pairs])}
    if name == "pagers":
        given = [(set(map(plain_address, labels["next"])), result.get("next")) for labels, result in pairs]
        right = [plain_address(link) in wanted if link else not wanted for wanted, link in given]
        wrong = [bool(link) and not is_right for (_, link), is_right in zip(given, right, strict=True)]
        return {"right": fmean(right), "wrong": fmean(wrong)}
    return {
        "price": _f1([(prices(labels), _amount(result.get("price"))) for labels, result in pairs]),
        "sku": _f1([(labels.get("sku", []), result.get("sku")) for labels, result in pairs]),
        # As the set's authors count, a product of which nothing is said is in stock.
        "in_stock": _f1([(stock_states(labels), result.get("in_stock") is not False) for labels, result in pairs]),
    }


def prices(labels: dict[str, Any]) -> list[Decimal]:
    return [Decimal(each.strip()) for each in labels.get("price", [])]


def stock_states(labels: dict[str, Any]) -> list[bool]:
    return [each == "InStock" for each in labels.get("availability", [])]


def plain_address(url: str) -> str:
    """An address without its fragment, and without the characters whose encoding depends on the page."""
    return re.sub(r"[^ -~]|/+$", "", unquote(url.partition("#")[0], errors="ignore"))


def shingles(text: str) -> Counter[tuple[str, ...]]:
    """Each run of four words; of a shorter text, all its words."""
    words = re.findall(r"\w+", text)
    if len(words) < _SHINGLE:
        return Counter([tuple(words)] if words else [])
    return Counter(zip(*(words[at:] for at in range(_SHINGLE)), strict=False))


def _amount(price: dict[str, Any] | None) -> Decimal | None:
    return None if price is None else Decimal(str(price["amount"]))


def _f1(pairs: Sequence[tuple[Sequence[Any], Any]]) -> float:
    right = sum(value in wanted for wanted, value in pairs)
    return 2 * right / sum(bool(wanted) + (value is not None) for wanted, value in pairs)


def _text_f1(pairs: Sequence[tuple[str, str]]) -> float:
    counted = [(shingles(wanted), shingles(given)) for wanted, given in pairs]
    precision = fmean((wanted & given).total() / given.total() for wanted, given in counted if given)
    recall = fmean((wanted & given).total() / wanted.total() for wanted, given in counted if wanted)
    return 2 * precision * recall / (precision + recall)
