"""What shops write beside a product's values, in the commoner languages."""

from __future__ import annotations

import re
from typing import NamedTuple

from ....runtime.engines import Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ..survey.landmarks import Landmarks


def _any_of(*lines: str) -> re.Pattern[str]:
    return re.compile("|".join(lines), re.IGNORECASE)


PRICE_LABEL = _any_of(
    r"price|\bnow\b|prix|preis|precio|preço|prezzo|prijs|\bpris|cena|cijena|preț|hind|fiyat|цена|價|价|価格|판매가"
)
OTHER_AMOUNT_LABEL = _any_of(
    r"\b(?:was|list|rrp|msrp|regular|original|save|saving|off|shipping|delivery|postage|over|per|month|total|used|tax)\b",
    r"\b(?:uvp|statt|sparen|versand|conseillé|économi|livraison|consigliato|risparmi|spedizione|antes|ahorr|envío|frete)",
    r"\d ?x\b|/|скидка|доставка|原價|原价|定價|市價|運費|送料|배송",
)
# The shop's own code for an item.
SKU_LABEL = _any_of(
    r"\bsku\b|\basin\b|\b(?:item|product|article|art|stock|catalog(?:ue)?|style|listing|post|ad|web)"
    r"\W{0,2}(?:n[or°º]\b|number|code|id\b|#)",
    r"artikel-?n|art\W*nr|bestell-?n|produkt-?(?:n|code)|varenummer|tuote(?:numero|koodi)|tootekood|cikkszám",
    r"ürün kodu|stok kodu",
    r"\br[ée]f(?:[ée]r[eê]n[cz](?:e|ia|a))?\b|\bc[oó]d(?:e|igo|ice)?\b|\bk[oó]d\b|šifra",
    r"κωδικός|num[eé]ro\b.*\b(?:o[bg]|art|prod)",
    r"артикул|\bарт\b|\bкод\b|編號|编号|貨號|货号|品番|商品(?:番号|コード)|번호|상품코드|mã s|رمز|מק.?ט",
)
# A code that the maker or a registry gave it.
OTHER_CODE_LABEL = _any_of(
    r"mod[eè]l|\bmpn\b|\bpart\b|manufactur|herstell|fabrica|produttore|\b(?:ean|upc|gtin|isbn)|barcode|型號|型号|型番",
    r"promo|coupon|voucher|discount|postal|\bzip\b|phone|\btel\b|전화|사업자|統一",
)
BRAND_LABEL = _any_of(
    r"^(?:brand|manufacturer|make|marke|hersteller|marque|marca|merk|marka|бренд|производитель|品牌|ブランド|브랜드)$"
)
_CART = _any_of(
    r"add to (?:\w+ )?(?:cart|basket|bag|trolley)|buy (?:it )?now|in den (?:warenkorb|einkaufswagen)",
    r"au panier|al carrello",
    r"al carrito|a la cesta|ao carrinho|^comprar|winkelwagen|do koszyka|do košíku",
    r"varukorg|în co[sș]|ostukorvi|sepete ekle",
    r"в корзину|^купи|購物車|购物车|立即購買|立即购买|カートに|장바구니|구매하기",
)
# A link to the cart, which only a shop has.
CART_LINK = ", ".join(
    f"a[href*={part} i]" for part in ("cart", "basket", "checkout", "warenkorb", "panier", "carrito", "carrello")
)
_MAX_BUTTON_LENGTH = 40
_CART_NAME = _any_of(r"add[-_]?(?:to)?[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button|btn)|btn[-_]buy")


class StockPhrases(NamedTuple):
    """How one language says that an item can be had, and that it cannot. Each has `|` between its phrases."""

    available: str
    unavailable: str


STOCK_PHRASES = (
    StockPhrases(
        "in stock|available", "out of stock|not in stock|sold out|unavailable|not available|no longer available"
    ),
    StockPhrases("auf lager|lieferbar|verfügbar", "nicht auf lager|nicht lieferbar|nicht verfügbar|ausverkauft"),
    StockPhrases(
        "en stock|disponible", "rupture de stock|indisponible|non disponible|épuisé|no disponible|agotado|sin stock"
    ),
    StockPhrases("disponibile|disponibilità immediata", "non disponibile|esaurito"),
    StockPhrases("em estoque|disponível", "indisponível|esgotado|fora de estoque"),
    StockPhrases("op voorraad", "niet op voorraad|uitverkocht"),
    StockPhrases("i lager|på lager", "ej i lager|slut i lager|ikke på lager|slutsåld|utsolgt|udsolgt"),
    StockPhrases("dostępny|skladem", "niedostępny|není skladem|vyprodáno"),
    StockPhrases("în stoc", "stoc epuizat|indisponibil"),
    StockPhrases("в наличии|в наявності", "нет в наличии|немає в наявності"),
    StockPhrases("在庫あり|有货|有貨", "在庫切れ|在庫なし|売り切れ|缺货|缺貨|售完|售罄"),
    StockPhrases("재고 있음", "품절"),
)


def cart_buttons(index: PageIndex) -> list[Node]:
    """The buttons that put an item into the cart, and that can be pressed."""
    return index.page.once(_cart_buttons)


def _cart_buttons(page: Page) -> list[Node]:
    index = PageIndex.of(page)
    marks, found = Landmarks.of(index), []
    selector = "button, input[type=submit], input[type=button], input[type=image], a[class], [role=button]"
    for element in marks.select(f":is({selector}):not([disabled])"):
        attributes = page.dom.attributes(element)
        names = " ".join(attributes.get(name, "") for name in ("id", "name", "class"))
        text = index.text(element) if 0 < index.length(element) < _MAX_BUTTON_LENGTH else attributes.get("value", "")
        if (_CART.search(text) or _CART_NAME.search(names)) and not marks.is_boilerplate(element):
            found.append(element)
    return found
