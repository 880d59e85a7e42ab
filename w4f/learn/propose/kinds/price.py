"""Finds a product's price: in its schema.org offer, its `meta` elements or a script's state, or else in the markup."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract.schema_org.items import Item
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.substrings import escaped
from ...pages.texts import words
from ...weights import proposals as weights
from ..ranking import Alternative, best, log_count
from ..survey import embedded, locators
from ..survey.landmarks import Landmarks
from . import state, wording

_CURRENCY = (
    r"(?:\b[A-Z]{1,3} ?)?[$£¥€₠-₿￥￡]|[円元원]|(?<![^\W\d])(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|AED|SAR|TRY|RUB|UAH|BYN|KZT|CNY"
    r"|TL|RM|Rs|Rp|Ft|Kč|zł|kn|[kK]r|[lL]ei|руб|р|грн|лв|тг|ر\.س|د\.إ)(?![^\W\d])\.?"
)
_AMOUNT = r"\d{1,3}(?:[ .,'’]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:[.,]\d\d?)?(?!\d)"
_PRICE = re.compile(rf"(?P<before>{_CURRENCY}) ?(?P<first>{_AMOUNT})|(?P<second>{_AMOUNT}) ?(?P<after>{_CURRENCY})")
_NUMBER = re.compile(_AMOUNT)
# Cents in an element of their own, which readable text sets apart with a space.
_CENTS_APART = r"(\d) ?[.,]? (\d\d)\b"
_AMOUNT_IN_A_RULE = r"\d(?:[\d.,]| (?=\d{3}))*(?<![.,])"
_MAX_LENGTH, _MAX_LEVELS, _MAX_CANDIDATES = 45, 4, 400
# So many items show whether a page has several products.
_MAX_PRODUCTS = 20
# The element around a price and its cents has at most this many characters more, such as a currency.
_CENTS_REACH = 8
_OFFER_PATHS = ("offers.price", "offers.lowPrice", "offers.priceSpecification.price", "offers.offers.price")
_PRICE_NAMES = words("price pricing prix preis precio preco prezzo prijs pris cena pret amount cost money prc")
_CURRENT_NAMES = words("current sale final now special our new deal actual selling main best offer buy our buybox")
_FORMER_NAMES = words(
    "old was list regular strike strikethrough through original rrp msrp compare before previous retail crossed market"
)
_OTHER_NAMES = words(
    "shipping delivery ship saving save installment instalment unit per monthly month total subtotal tax fee coupon "
    "warranty credit point bonus cart basket used"
)


class ShownPrice(NamedTuple):
    """An element that shows a price. `text` has its cents joined, and `amount` is read without knowing the locale."""

    element: Node
    text: str
    amount: Decimal


def rules(index: PageIndex) -> list[str]:
    """Rules for the price, best first."""
    shown = best(candidates(index), weights.PRICE)
    return [*embedded_rules(index), *([] if shown is None else _shown_rules(index, shown))]


def embedded_rules(index: PageIndex) -> list[str]:
    marks, found = Landmarks.of(index), []
    for type_name, paths in (("Product", _OFFER_PATHS), ("Offer", ("price", "lowPrice"))):
        for item in embedded.schema_items(index, type_name)[:1]:
            if is_own_product(index, item):
                found += [rule for path in paths for rule in offer_rules(index, type_name, item, path)]
    names = ("product:sale_price:amount", "product:price:amount", "og:price:amount")
    for name in (each for each in names if _is_positive(marks.meta(each))):
        (amount,) = marks.meta_rules(name)
        for currency in marks.meta_rules(name.replace("amount", "currency")):
            found.append(_with_currency(f"html ( .{amount} # .{currency} )"))
        found.append(amount)
    # A script may count in cents, so its price must be one that the page shows, if it shows any.
    shown = {each.value.amount for each in candidates(index)}
    for rule, value in state.members(index, *state.PRICE_KEYS):
        if _is_positive(str(value)) and (not shown or _amount(str(value)) in shown):
            found.append(rule)
    return found


def is_own_product(index: PageIndex, item: Item) -> bool:
    """Whether an item is what the page is about, and no teaser of another product."""
    name = embedded.property_text(index, item, "name")
    others = embedded.schema_items(index, "Product")
    is_alone = len({embedded.property_text(index, each, "name") for each in others[:_MAX_PRODUCTS]}) <= 1
    return is_alone or Landmarks.of(index).is_about(name)


def offer_rules(index: PageIndex, type_name: str, item: Item, path: str) -> list[str]:
    """Rules for a price that is a property of an item: with the currency beside it, and alone."""
    amount = embedded.property_text(index, item, path)
    if not _is_positive(amount):
        return []
    start, currency = f"schema({quote(type_name)})", re.sub(r"\w+$", "priceCurrency", path)
    found = [f"{start}, prop {quote(path)}"]
    if re.fullmatch(r"[\d.,]+", amount) and embedded.property_text(index, item, currency):
        found.insert(0, _with_currency(f"{start} ( prop {quote(path)} # prop {quote(currency)} )"))
    return found


def candidates(index: PageIndex) -> list[Alternative[ShownPrice]]:
    """The prices that the markup shows."""
    return index.page.once(_candidates)


def _with_currency(pair: str) -> str:
    # Where an item has no price, its currency alone must not pass for one.
    return f'{pair}, join " ", match /^\\d.*/'


def _is_positive(text: str) -> bool:
    return re.search("[1-9]", text) is not None


def _amount(text: str) -> Decimal | None:
    found = _NUMBER.search(text)
    if found is None:
        return None
    whole, cents = re.split(r"(?=[.,]\d\d?$)|$", found[0], maxsplit=1)
    return Decimal(re.sub(r"\D", "", whole) + "." + cents[1:])


def _with_cents_joined(index: PageIndex, element: Node) -> str:
    text = index.text(element)
    if len(index.text_range(element)) == 1:
        return text
    return re.sub(_CENTS_APART, rf"\1{_decimal_mark(text)}\2", text)


def _decimal_mark(text: str) -> str:
    return "," if re.search(r"\d\.\d{3}|\d ?, \d", text) else "."


def _shown_prices(index: PageIndex) -> Iterator[ShownPrice]:
    """For each number, the innermost element in which it has a currency; failing that, one that is called a price."""
    marks, seen = Landmarks.of(index), set[Node]()
    for text in index.texts:
        if not 0 < index.length(text) <= _MAX_LENGTH or not any(map(str.isdecimal, index.dom.raw(text))):
            continue
        around = islice(index.ancestors_or_self(index.dom.parent(text)), _MAX_LEVELS)
        small = [each for each in around if index.length(each) <= _MAX_LENGTH]
        if not small or not seen.isdisjoint(small[:1]) or index.dom.tag(small[0]) in ("option", "title"):
            continue
        for element in small:
            joined = _with_cents_joined(index, element)
            if (found := _PRICE.search(joined)) and _is_whole(index, element):
                amount = _amount(found["first"] or found["second"])
                break
        else:
            named = (each for each in small if marks.names(each) & _PRICE_NAMES and _is_whole(index, each))
            if (element := next(named, None)) is None:
                continue
            joined = _with_cents_joined(index, element)
            amount = _amount(joined)
        if element not in seen and amount is not None:
            seen.add(element)
            yield ShownPrice(element, joined, amount)


def _is_whole(index: PageIndex, element: Node) -> bool:
    """Whether the element is not followed by the cents of its price."""
    stop = index.text_range(element).stop
    if stop == len(index.texts) or not re.search(r"(?<![.,]\d)\d[.,]?$", index.text(element)):
        return True
    following = index.texts[stop]
    is_near = index.length(index.common_ancestor(element, following)) <= index.length(element) + _CENTS_REACH
    return not (is_near and re.fullmatch(r"[.,]?\d\d", index.text(following)))


def _candidates(page: Page) -> list[Alternative[ShownPrice]]:
    index = PageIndex.of(page)
    marks = Landmarks.of(index)
    prices = list(islice(_shown_prices(index), _MAX_CANDIDATES))
    amounts = Counter(each.amount for each in prices)
    peers: dict[tuple[str, ...], set[Decimal]] = {}
    for each in prices:
        peers.setdefault(marks.shape(each.element), set()).add(each.amount)
    buttons = wording.cart_buttons(index)
    described = f"{marks.title} {marks.meta('description')} {marks.meta('og:description')}"
    mentioned = {_amount(found[0]) for found in _PRICE.finditer(described)}
    found, earlier = [], 0
    for each in prices:
        features = marks.place_features(each.element) | _own_features(index, each)
        to_buttons = (abs(marks.distance(button, each.element)) for button in buttons)
        features |= {
            "distance_from_cart_button": log_count(min(to_buttons, default=20)),
            "amount_repeats": log_count(amounts[each.amount] - 1),
            "like_other_prices": log_count(min(len(peers[marks.shape(each.element)]) - 1, 20)),
            "amount_in_description": each.amount in mentioned,
            "earlier_prices": log_count(min(earlier, 20)),
        }
        if not any(features[name] for name in ("before_headline", "hidden", "struck_through", "in_boilerplate")):
            earlier += 1
        found.append(Alternative(each, features))
    return found


def _own_features(index: PageIndex, price: ShownPrice) -> dict[str, float]:
    marks, element = Landmarks.of(index), price.element
    near, rest = marks.names_around(element, 2), _NUMBER.sub("", _PRICE.sub("", price.text))
    before = marks.text_before(element)
    label = f"{before if len(before) <= _MAX_LENGTH else ''} {rest}"
    styles = " ".join(index.dom.attr(each, "style") or "" for each in islice(index.ancestors_or_self(element), 2))
    is_struck = not marks.regions(element).isdisjoint(("<del>", "<s>", "<strike>")) or "line-through" in styles
    return {
        "has_currency": _PRICE.search(price.text) is not None,
        "named_price": bool(near & _PRICE_NAMES),
        "region_named_price": bool(marks.regions(element) & _PRICE_NAMES),
        "named_current": bool(marks.names_around(element) & _CURRENT_NAMES),
        "named_former": bool(near & _FORMER_NAMES),
        "named_other_amount": bool(marks.names_around(element) & _OTHER_NAMES),
        "struck_through": is_struck,
        "labelled_price": wording.PRICE_LABEL.search(label) is not None,
        "labelled_other_amount": wording.OTHER_AMOUNT_LABEL.search(label) is not None,
        "further_words": log_count(sum(map(str.isalpha, rest))),
        "is_zero": price.amount == 0,
    }


def _shown_rules(index: PageIndex, price: ShownPrice) -> list[str]:
    """The whole text if it is a price as it stands, else the amount with its currency, else the amount alone."""
    joining = ""
    if price.text != (text := index.text(price.element)):
        joining = f', replace /{_CENTS_APART}/ "\\1{_decimal_mark(text)}\\2"'
    cuts = ["", f", match /{_AMOUNT_IN_A_RULE}/"]
    if found := _PRICE.search(price.text):
        symbol = escaped(found["before"] or found["after"])
        if found["before"]:
            cuts[1:] = [f", match /{symbol} ?{_AMOUNT_IN_A_RULE}/", f", match /{symbol} ?({_AMOUNT_IN_A_RULE})/"]
        else:
            cuts[1:] = [f", match /{_AMOUNT_IN_A_RULE} ?{symbol}/", f", match /({_AMOUNT_IN_A_RULE}) ?{symbol}/"]
    return [rule + joining + cut for rule in locators.text_rules(index, price.element, "price")[:2] for cut in cuts]
