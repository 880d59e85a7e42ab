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
    r"price|\bnow\b|prix|preis|precio|preço|prezzo|prijs|\bpris|cena|cijena|preț|hind|fiyat|цена|價|价|価格|판매가",
    r"ціна|стоимость|hinta|kaina|\bár\b|τιμή|harga|giá|ราคา|سعر|מחיר|قیمت",
)
OTHER_AMOUNT_LABEL = _any_of(
    r"\b(?:was|list|rrp|msrp|regular|original|save|saving|off|shipping|delivery|postage|over|per|month|total|used|tax)\b",
    r"\b(?:uvp|statt|sparen|versand|conseillé|économi|livraison|consigliato|risparmi|spedizione|antes|ahorr|envío|frete)",
    r"\b(?:orders?|spend|worth|coupon|mo|ex|excl|exc|netto|ht|listino|adviesprijs|de:)(?!\w)",
    r"\d ?x\b|/|скидка|доставка|экономия|кредит|/мес|原價|原价|定價|市價|運費|送料|定価|배송|정가|적립",
)
# The shop's own code for an item.
SKU_LABEL = _any_of(
    r"\bsku\b|\basin\b|\b(?:item|product|article|art|stock|catalog(?:ue)?|style|listing|post|ad|web)"
    r"\W{0,2}(?:n[or°º]\b|number|code|id\b|#)",
    r"artikel-?n|art\W*nr|bestell-?n|produkt-?(?:n|code)|varenummer|tuote(?:numero|koodi)|tootekood|cikkszám",
    r"ürün kodu|stok kodu|artikelnummer|varenr|tuotenro|prekės kodas|\bindeks\b|^id\b|รหัสสินค้า|kode produk",
    r"\br[ée]f(?:[ée]r[eê]n[cz](?:e|ia|a))?\b|\bc[oó]d(?:e|igo|ice)?\b|\bk[oó]d\b|šifra",
    r"κωδικός|num[eé]ro\b.*\b(?:o[bg]|art|prod)",
    r"артикул|\bарт\b|\bкод\b|編號|编号|貨號|货号|品番|商品(?:番号|コード)|번호|상품코드|mã s|رمز|מק.?ט",
)
# A code that the maker or a registry gave it.
OTHER_CODE_LABEL = _any_of(
    r"mod[eè]l|\bmpn\b|\bpart\b|manufactur|herstell|fabrica|produttore|\b(?:ean|upc|gtin|isbn)|barcode|型號|型号|型番",
    r"(?:area|country|dress|error|job|post|security) ?code",
    r"promo|coupon|voucher|discount|postal|\bzip\b|phone|\btel\b|전화|사업자|統一",
)
BRAND_LABEL = _any_of(
    r"^(?:brand|manufacturer|maker?|marke|hersteller|marque|marca|merk|marka|бренд|производитель|品牌|ブランド|브랜드)$"
)
_CART = _any_of(
    r"add to (?:\w+ )?(?:cart|basket|bag|trolley)|buy (?:it )?now|in den (?:warenkorb|einkaufswagen)",
    r"au panier|al carrello",
    r"al carrito|a la cesta|ao carrinho|^comprar|winkelwagen|do koszyka|do košíku",
    r"varukorg|în co[sș]|ostukorvi|sepete ekle",
    r"kosárba|ostoskoriin|i (?:handle)?kurv|u košaricu|u korpu|į krepšelį|στο καλάθι|keranjang|giỏ hàng|mua ngay",
    r"в корзину|в кошик|в количката|^купи|購物車|购物车|購買|购买|カート[にへ]|かごに",
    r"장바구니|구매하기|ตะกร้า|السلة|لسلة|לסל|سبد",
)
# A link to the cart, which only a shop has.
CART_LINK = ", ".join(
    f"a[href*={part} i]" for part in ("cart", "basket", "checkout", "warenkorb", "panier", "carrito", "carrello")
)
QUANTITY_FIELD = ":is(input, select):is([name*=quantity i], [name*=qty i], [id*=quantity i], [id*=qty i])"
_MAX_BUTTON_LENGTH = 40
_CART_NAME = _any_of(r"add[-_]?(?:to)?[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|button|btn)|btn[-_]buy")


class StockPhrases(NamedTuple):
    """How one language says that an item can be had, with `|` between the phrases, and a regex for that it cannot."""

    available: str
    unavailable: str


STOCK_PHRASES = (
    StockPhrases("in stock|available", r"out of stock|sold out|unavailable|\bnot? (?:\w+ )?(?:in stock|available)"),
    StockPhrases(
        "auf lager|lieferbar|verfügbar|vorrätig",
        r"ausverkauft|nicht(?: \w+)? (?:auf lager|lieferbar|verfügbar|vorrätig)",
    ),
    StockPhrases("en stock|disponible", "rupture|épuisé|indisponible|(?:non|pas|plus) (?:en stock|disponible)"),
    StockPhrases("en stock|disponible", r"agotado|sin stock|fuera de stock|\bno (?:está )?disponible"),
    StockPhrases("disponibile|disponibilità immediata", r"esaurito|non(?: \w+){0,2} disponibile"),
    StockPhrases("em estoque|em stock|disponível", r"esgotado|indisponível|fora de estoque|não(?: \w+)? disponível"),
    StockPhrases("op voorraad|leverbaar", r"uitverkocht|niet(?: \w+)? (?:op voorraad|leverbaar|beschikbaar)"),
    StockPhrases("i lager|på lager", "(?:ej|inte|slut|ikke) (?:i|på) lager|slutsåld|utsolgt|udsolgt"),
    StockPhrases("dostępny|skladem|skladom", "niedostępny|brak w magazynie|není skladem|vyprodáno|vypredané"),
    StockPhrases("în stoc", "stoc epuizat|indisponibil"),
    StockPhrases("raktáron|készleten", "nincs (?:raktáron|készleten)|elfogyott"),
    StockPhrases("stokta", "stokta yok|tükendi"),
    StockPhrases("в наличии|в наявності|в наличност", "нет в наличии|нет в продаже|немає в наявності|изчерпан"),
    StockPhrases("còn hàng", "hết hàng"),
    StockPhrases("متوفر", "غير متوفر|نفذت الكمية"),
    StockPhrases("在庫あり|有货|有貨", "在庫切れ|在庫なし|売り切れ|缺货|缺貨|无货|售完|售罄"),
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
