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
from ..ranking import Alternative, Features, best, log_count, probability, score
from ..survey import embedded, locators
from ..survey.landmarks import Landmarks
from . import state, wording

_CURRENCY = (
    r"(?:\b[A-Z]{1,3} ?)?[$£¥€₠-₿￥￡฿৳֏﷼]|[円元원]|(?<![^\W\d])(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK"
    r"|HUF|RON|BGN|HRK|RSD|INR|PKR|BRL|MXN|ARS|CLP|COP|ZAR|NGN|KES|EGP|AED|SAR|QAR|KWD|ILS|TRY|RUB|UAH|BYN|KZT|CNY|RMB"
    r"|HKD|TWD|KRW|SGD|MYR|IDR|PHP|THB|VND|TL|RM|KM|Rs|Rp|Ft|Fr|Tk|KSh|Kč|zł|din|đ|[kK][nr]|[lL]ei|[eE]uros?|S/"
    r"|[рР]уб(?:лей|ля)?|р|грн|лв|тг|тенге|сом|сум|บาท|ر\.س|د\.إ|ريال|درهم|جنيه|تومان)(?![^\W\d])\.?"
)
# In India the digits before the last three come in pairs.
_AMOUNT = r"\d{1,3}(?:,\d\d)*(?:[ .,'’]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:[.,]\d\d?)?(?!\d)"
_PRICE = re.compile(rf"(?P<before>{_CURRENCY}) ?(?P<first>{_AMOUNT})|(?P<second>{_AMOUNT}) ?(?P<after>{_CURRENCY})")
_NUMBER = re.compile(_AMOUNT)
# Cents in an element of their own, which readable text sets apart with a space.
_CENTS_APART = r"(\d) ?[.,]? (\d\d)\b"
_AMOUNT_IN_A_RULE = r"\d+(?:[.,]\d+| \d{3})*"
_MAX_LENGTH, _MAX_LEVELS, _MAX_CANDIDATES = 45, 4, 400
# A price in a line of its own may share its element with this much other text.
_MAX_SHARED_LENGTH = 200
# A price this many texts from another one is the other half of a pair, as a sale's price is of the former one.
_PAIR_REACH = 3
# An amount that is less than a third of its neighbour is a saving or an instalment.
_MAX_MARKDOWN = 3
# A price with this probability is the product's even where its embedded data or the kind of its page say otherwise.
_PLAIN = 0.9
# So many items show whether a page has several products.
_MAX_PRODUCTS = 20
# The element around a price and its cents has at most this many characters more, such as a currency.
_CENTS_REACH = 8
_OFFER_PATHS = (
    "offers.price", "offers.lowPrice", "offers.priceSpecification.price", "offers.offers.price",
    "hasVariant.offers.price", "hasVariant.offers.priceSpecification.price",
)  # fmt: skip
_PRICE_METAS = ("product:sale_price:amount", "product:price:amount", "og:price:amount")
_GLUED_NAME = re.compile("price|preis|prezzo|precio|prijs")
_PRICE_NAMES = words("price pricing prix preis precio preco prezzo prijs pris cena pret amount cost money prc")
_CURRENT_NAMES = words("current sale final now special our new deal actual selling main best offer buy our buybox")
_FORMER_NAMES = words("old was strike strikethrough through original rrp msrp compare before previous crossed")
# Shops use these names for a former price beside a sale's, and for the price itself where there is no sale.
_REGULAR_NAMES = words("regular list retail market standard normal")
_OTHER_NAMES = words(
    "shipping delivery ship saving save installment instalment unit per monthly month total subtotal tax fee coupon "
    "warranty credit point bonus cart basket used"
)
# A price with one of these features does not make the next one a later price.
_NOT_COUNTED = (
    "before_headline",
    "hidden",
    "struck_through",
    "in_boilerplate",
    "named_former",
    "labelled_other_amount",
)


class ShownPrice(NamedTuple):
    """An element that shows a price. `text` has its cents joined, and `amount` is read without knowing the locale."""

    element: Node
    text: str
    amount: Decimal


def rules(index: PageIndex) -> list[str]:
    """Rules for the price, best first."""
    shown, given = best_shown(index), embedded_prices(index)
    embedded_rules = [rule for rule, _ in given]
    if shown is None:
        return embedded_rules
    if given and is_plain(index) and not _may_be_shown(index, given[0][1]):
        return _shown_rules(index, shown) + embedded_rules
    return embedded_rules + _shown_rules(index, shown)


def named_price(index: PageIndex) -> ShownPrice | None:
    """The likeliest amount, if it has a currency and the page calls it a price. Any other may be a budget or a wage."""
    shown = best_shown(index)
    return shown if any(each is shown and _is_named(features) for each, features in candidates(index)) else None


def _is_named(features: Features) -> bool:
    return bool(features["has_currency"] and (features["named_price"] or features["labelled_price"]))


def best_shown(index: PageIndex) -> ShownPrice | None:
    return best(candidates(index), weights.PRICE)


def is_plain(index: PageIndex) -> bool:
    """Whether the page leaves no doubt that it shows the price of its own item."""
    return any(_is_named(own) and probability(own, weights.PRICE) >= _PLAIN for _, own in candidates(index))


def _may_be_shown(index: PageIndex, text: str) -> bool:
    """Whether the page offers an embedded amount. Its data may instead hold a former price, or count in cents."""
    amounts = {_amount(text), Decimal(text) if re.fullmatch(r"\d+(?:\.\d+)?", text) else None}
    return any(each.amount in amounts and score(features, weights.PRICE) > 0 for each, features in candidates(index))


def embedded_prices(index: PageIndex) -> list[tuple[str, str]]:
    """A rule and its amount for each price that the page gives to programs, best first."""
    marks, found = Landmarks.of(index), []
    for type_name, paths in (("Product", _OFFER_PATHS), ("Offer", ("price", "lowPrice"))):
        for item in embedded.schema_items(index, type_name)[:1]:
            if is_own_product(index, item):
                found += [
                    (rule, embedded.property_text(index, item, path))
                    for path in paths
                    for rule in offer_rules(index, type_name, item, path)
                ]
    for name in (each for each in _PRICE_METAS if _is_positive(marks.meta(each))):
        (amount,) = marks.meta_rules(name)
        for currency in marks.meta_rules(name.replace("amount", "currency")):
            found.append((_with_currency(f"html ( .{amount} # .{currency} )"), marks.meta(name)))
        found.append((amount, marks.meta(name)))
    # A script may count in cents, so its price must be one that the page shows, if it shows any.
    shown = {each.value.amount for each in candidates(index)}
    for rule, value in state.members(index, *state.PRICE_KEYS):
        if _is_positive(str(value)) and (not shown or _amount(str(value)) in shown):
            found.append((rule, str(value)))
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
        if not small and _begins_with_price(index, text):
            small = [index.dom.parent(text)]
        if not small or not seen.isdisjoint(small[:1]) or index.dom.tag(small[0]) in ("option", "title"):
            continue
        for element in small:
            joined = _with_cents_joined(index, element)
            if (found := _PRICE.search(joined)) and _is_whole(index, element):
                amount = _amount(found["first"] or found["second"])
                break
        else:
            named = (
                each for each in small if _taken_apart(marks.names(each)) & _PRICE_NAMES and _is_whole(index, each)
            )
            if (element := next(named, None)) is None:
                continue
            joined = _with_cents_joined(index, element)
            amount = None if re.search(r"\d ?%", joined) else _amount(joined)
        if element not in seen and amount is not None:
            seen.add(element)
            yield ShownPrice(element, joined, amount)


def _begins_with_price(index: PageIndex, text: Node) -> bool:
    """Whether a text has the first price of an element that holds some more lines."""
    element = index.dom.parent(text)
    own = _PRICE.search(index.text(text)) if index.length(element) <= _MAX_SHARED_LENGTH else None
    return own is not None and (first := _PRICE.search(index.text(element))) is not None and first[0] == own[0]


def _taken_apart(names: frozenset[str]) -> frozenset[str]:
    """The names, with the parts of those that are written as one word, such as `oldprice`."""
    return names.union(*(words(_GLUED_NAME.sub(r" \g<0> ", each)) for each in names if _GLUED_NAME.search(each)))


def is_former(index: PageIndex, element: Node) -> bool:
    """Whether a price is struck through, or its element is called after an earlier price."""
    return _is_struck(index, element) or bool(
        _taken_apart(Landmarks.of(index).names_around(element, 2)) & _FORMER_NAMES
    )


def _is_struck(index: PageIndex, element: Node) -> bool:
    styles = " ".join(index.dom.attr(each, "style") or "" for each in islice(index.ancestors_or_self(element), 2))
    return "line-through" in styles or not Landmarks.of(index).regions(element).isdisjoint(("<del>", "<s>", "<strike>"))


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
    for at, each in enumerate(prices):
        beside = [
            e for e in prices[max(at - 1, 0) : at + 2] if abs(marks.distance(e.element, each.element)) <= _PAIR_REACH
        ]
        is_higher = any(each.amount / _MAX_MARKDOWN <= other.amount < each.amount for other in beside)
        features = marks.place_features(each.element) | _own_features(index, each, is_higher=is_higher)
        to_buttons = (abs(marks.distance(button, each.element)) for button in buttons)
        features |= {
            "distance_from_cart_button": log_count(min(to_buttons, default=20)),
            "amount_repeats": log_count(amounts[each.amount] - 1),
            "like_other_prices": log_count(min(len(peers[marks.shape(each.element)]) - 1, 20)),
            "only_amount": len(amounts) == 1,
            "amount_in_description": each.amount in mentioned,
            "in_teaser": marks.is_in_teaser(each.element),
            "earlier_prices": log_count(min(earlier, 20)),
        }
        if not any(features[name] for name in _NOT_COUNTED):
            earlier += 1
        found.append(Alternative(each, features))
    return found


def _own_features(index: PageIndex, price: ShownPrice, *, is_higher: bool) -> dict[str, float]:
    """`is_higher` tells that a lower price stands beside it."""
    marks, element = Landmarks.of(index), price.element
    near, around = _taken_apart(marks.names_around(element, 2)), _taken_apart(marks.names_around(element))
    rest = _NUMBER.sub("", _PRICE.sub("", price.text))
    before = marks.text_before(element)
    label = f"{before if len(before) <= _MAX_LENGTH else ''} {rest}"
    return {
        "has_currency": _PRICE.search(price.text) is not None,
        "named_price": bool(near & _PRICE_NAMES),
        "region_named_price": bool(marks.regions(element) & _PRICE_NAMES),
        "named_current": bool(around & _CURRENT_NAMES),
        "named_former": bool(near & _FORMER_NAMES or (is_higher and near & _REGULAR_NAMES)),
        "higher_of_a_pair": is_higher,
        "named_other_amount": bool(around & _OTHER_NAMES),
        "struck_through": _is_struck(index, element),
        "labelled_price": wording.PRICE_LABEL.search(label) is not None,
        "labelled_other_amount": wording.OTHER_AMOUNT_LABEL.search(label) is not None,
        "further_words": log_count(sum(map(str.isalpha, rest))),
        "is_zero": price.amount == 0,
    }


def is_bare(price: ShownPrice) -> bool:
    """Whether an element shows an amount with its currency, and nothing else."""
    return _PRICE.fullmatch(price.text) is not None


def joining(index: PageIndex, price: ShownPrice) -> str:
    """The operator that joins a price's cents to it, if they stand apart."""
    text = index.text(price.element)
    return "" if price.text == text else f', replace /{_CENTS_APART}/ "\\1{_decimal_mark(text)}\\2"'


def _shown_rules(index: PageIndex, price: ShownPrice) -> list[str]:
    """The whole text if it is a price as it stands, else the amount with its currency, else the amount alone."""
    cuts = ["", f", match /{_AMOUNT_IN_A_RULE}/"]
    if found := _PRICE.search(price.text):
        symbol = escaped(found["before"] or found["after"])
        if found["before"]:
            cuts[1:] = [f", match /{symbol} ?{_AMOUNT_IN_A_RULE}/", f", match /{symbol} ?({_AMOUNT_IN_A_RULE})/"]
        else:
            cuts[1:] = [f", match /{_AMOUNT_IN_A_RULE} ?{symbol}/", f", match /({_AMOUNT_IN_A_RULE}) ?{symbol}/"]
    places = locators.text_rules(index, price.element, "price", any_position=True)[:2]
    return [rule + joining(index, price) + cut for rule in places for cut in cuts]
