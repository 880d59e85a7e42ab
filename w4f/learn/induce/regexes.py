"""Learns operators that take a value out of a longer text: `match` for one, `split` or `match[*]` for a list."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from ...nsl.errors import ExtractionError
from ...nsl.numbers import Numbers
from ...runtime.extract.regexes import TimedRegex
from ..pages.substrings import DIGITS, NUMBER, Substring, escaped, generalised
from ..weights.induction import COSTS

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\S")
# Candidates come from the first texts and the nearest tokens, and are then held against every text.
_MAX_TEXTS, _MAX_TOKENS, _LONGEST_CONTEXT, _LONGEST_FORM = 4, 4, 200, 60
_MAX_SEPARATORS, _LONGEST_SEPARATOR = 3, 8


class ScoredRegex(NamedTuple):
    """A regex and its cost. `by_context` tells whether it matches the text around the value, or the value's form."""

    pattern: str
    cost: float
    by_context: bool = True

    @property
    def operator(self) -> str:
        return f"match /{self.pattern}/"


def induce_regexes(
    wanted: Sequence[Substring], refused: Sequence[str] = (), most: int = 3, numbers: Numbers | None = None
) -> list[ScoredRegex]:
    """The regexes that give each substring from its text and nothing from a refused text, best first.

    `numbers` is the notation of substrings that are to be read as numbers.
    """
    costs: dict[ScoredRegex, None] = {}
    for substring in wanted[:_MAX_TEXTS]:
        costs.update(dict.fromkeys(_candidates(substring, wanted, numbers)))
    found: dict[str, ScoredRegex] = {}
    for regex in sorted(costs, key=lambda regex: (regex.cost, len(regex.pattern))):
        if len(found) < most and regex.pattern not in found and _fits(regex.pattern, wanted, refused):
            found[regex.pattern] = regex
    return list(found.values())


def _fits(pattern: str, wanted: Sequence[Substring], refused: Sequence[str]) -> bool:
    first = TimedRegex(pattern).first
    try:
        return all(first(each.text) == each.value for each in wanted) and not any(map(first, refused))
    except ExtractionError:  # It ran past the time limit.
        return False


def _candidates(substring: Substring, wanted: Sequence[Substring], numbers: Numbers | None) -> Iterator[ScoredRegex]:
    if all(each.is_bare for each in wanted):
        sides = ("".join(each.before for each in wanted), "".join(each.after for each in wanted))
        left, right = ("".join(sorted(set(side) - {" "})).replace("-", r"\-") for side in sides)
        start, end = rf"^[{left}\s]*" if left else "^", rf"[{right}\s]*$" if right else "$"
        yield ScoredRegex(f"{start}(.+?){end}", COSTS["trimming"])
        yield ScoredRegex(rf"{start}(\W*\w.*?){end}", COSTS["trimming_to_word"])
    # One text cannot tell its constant words from its data.
    literal_word_cost = 0.0 if len({each.value for each in wanted}) > 1 else COSTS["word_of_one_text"]
    befores, afters = (sum(bool(getattr(each, side)) for each in wanted) for side in ("before", "after"))
    # A word that only one of several examples has beside its value is most likely that page's data.
    lefts = list(
        _lefts(substring.before, COSTS["word_of_one_example"] if befores == 1 < len(wanted) else literal_word_cost)
    )
    rights = list(
        _rights(substring.after, COSTS["word_of_one_example"] if afters == 1 < len(wanted) else literal_word_cost)
    )
    for (left, left_cost), (right, right_cost) in product(lefts, rights):
        pattern = left + ("(.+)" if right == "$" else f"(.+?){right}")
        yield ScoredRegex(pattern, COSTS["between_contexts"] + left_cost + right_cost)
    others = len(NUMBER.findall(substring.text)) - len(NUMBER.findall(substring.value))
    for form, cost in _number_forms(substring, numbers) if numbers else _forms(substring.value, literal_word_cost):
        yield ScoredRegex(form, COSTS["form_alone"] + cost + COSTS["other_numbers"] * bool(others), by_context=False)
        contexts = product([("", COSTS["no_left_context"]), *lefts], [("", 0.0), *rights])
        for (left, left_cost), (right, right_cost) in contexts:
            if left or right:
                yield ScoredRegex(f"{left}({form}){right}", COSTS["form_in_context"] + cost + left_cost + right_cost)


def _lefts(before: str, literal_word_cost: float) -> Iterator[tuple[str, float]]:
    if not before:
        yield "^", 0.0
    tokens = list(_TOKEN.finditer(before[-_LONGEST_CONTEXT:]))
    for count, token in enumerate(reversed(tokens[-_MAX_TOKENS:]), 1):
        context = before[-_LONGEST_CONTEXT:][token.start() :]
        pattern = (r"\b" if token[0].isalpha() and token[0].isascii() else "") + generalised(context)
        pattern += r"\s+" if context[-1].isalpha() and context[-1].isascii() else r"\s*"
        cost = _context_cost(context, count, literal_word_cost)
        if context.endswith(":") and count == 2:
            cost -= COSTS["label_context_bonus"]
        yield pattern, cost
        if count == 1:
            yield f"^.*{pattern}", cost + COSTS["last_context"]
        if context == before:
            yield f"^(?:{pattern})?", cost + COSTS["optional_context"]
        elif count == 1:
            yield f"^(?:.*?{pattern})?", cost + COSTS["optional_far_context"]


def _rights(after: str, literal_word_cost: float) -> Iterator[tuple[str, float]]:
    if not after:
        yield "$", 0.0
    for count, token in enumerate(list(_TOKEN.finditer(after[:_LONGEST_CONTEXT]))[:_MAX_TOKENS], 1):
        context = after[: token.end()]
        pattern = r"\s*" + generalised(context) + (r"\b" if token[0].isalpha() and token[0].isascii() else "")
        cost = _context_cost(context, count, literal_word_cost)
        yield pattern, cost
        yield f"(?:{pattern}|$)", cost + COSTS["optional_context"]
        if context == after:
            yield f"{pattern}$", cost - COSTS["token_at_end_bonus"] * count
        elif count == 1 and not context.isalnum():
            yield f"{pattern}[^{escaped(context)}]*$", cost + COSTS["last_separator"]


def _context_cost(context: str, count: int, literal_word_cost: float) -> float:
    worded = sum(token.isalpha() for token in _TOKEN.findall(context))
    cost = COSTS["context"] + COSTS["context_token"] * count + literal_word_cost * worded
    return cost + COSTS["digit_in_context"] if any(map(str.isdigit, context)) else cost


def _number_forms(substring: Substring, numbers: Numbers) -> Iterator[tuple[str, float]]:
    """A pattern must take the whole of any number, since a lost sign or group would pass for another number."""
    group = r"\s" if numbers.group.isspace() else "'’" if numbers.group in "'’" else ""
    sign = "" if substring.before.endswith(("-", "−")) else "[-−]?"
    yield rf"{sign}\d+(?:[.,{group}]\d+)*", 0.0


def _forms(value: str, literal_word_cost: float) -> Iterator[tuple[str, float]]:
    """Patterns for values like this one."""
    if re.fullmatch(f"[-−]?{DIGITS}", value):
        yield DIGITS, 0.0
        if re.fullmatch(r"[12]\d{3}", value):
            yield r"\b\d{4}\b", COSTS["year_form"]
        yield f"[-−]?{DIGITS}", COSTS["signed_form"]
    elif NUMBER.fullmatch(value):
        yield r"[-−]?\d(?:[\d.,'’\s]*\d)?", COSTS["grouped_form"]
    elif len(value) <= _LONGEST_FORM and re.search(r"\d", value):
        figures = re.split(f"({DIGITS})", value)
        literal_cost = COSTS["literal_form"] + 2 * literal_word_cost * any(map(str.isalpha, value))
        for letters, cost in ((escaped, literal_cost), (_any_words, COSTS["worded_form"])):
            yield "".join(DIGITS if at % 2 else letters(part) for at, part in enumerate(figures)), cost
    if " " not in value:
        yield r"\S+", COSTS["any_word_form"]


def _any_words(text: str) -> str:
    return r"\pL+".join(map(escaped, re.split(r"[^\W\d]+", text)))


def list_operators(
    cases: Sequence[tuple[str, Sequence[Substring]]], key: Callable[[str], object]
) -> list[tuple[str, float]]:
    """Operators that give, from each text, the list of its wanted substrings, each with its cost."""
    separators = {one.text[one.end : two.start].strip() for _, items in cases for one, two in pairwise(items)}
    found = []
    if len(separators) <= _MAX_SEPARATORS and all(len(each) <= _LONGEST_SEPARATOR for each in separators):
        ordered = sorted(separators or {","}, key=lambda each: (-len(each), each))
        between = "|".join(_separator(each) for each in ordered)
        wholes = [Substring(text, items[0].start, items[-1].end) for text, items in cases]
        split = f"split /{between}/"
        cost = COSTS["split"] + COSTS["separator"] * len(ordered) + (0 if separators else COSTS["guessed_separator"])
        if all(not whole.before and not whole.after for whole in wholes):
            found.append((split, cost))
        else:
            found += [(f"{regex.operator}, {split}", cost + regex.cost) for regex in induce_regexes(wholes)[:1]]
    for form, cost in _forms(cases[0][1][0].value, 0.0):
        every = TimedRegex(form).every
        if all(list(map(key, every(text))) == [key(item.value) for item in items] for text, items in cases):
            found.append((f"match[*] /{form}/", COSTS["every_match"] + cost))
    return found


def _separator(text: str) -> str:
    if not text:
        return r"\s+"
    return rf"\s{escaped(text)}\s" if text[0].isalpha() or text in "-&" else escaped(text)
