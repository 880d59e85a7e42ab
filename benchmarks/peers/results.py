"""The typed results that every peer builds, and the conversions that they share."""

import html
import json
import re
import time
from dataclasses import make_dataclass
from datetime import date
from decimal import Decimal
from urllib.parse import urljoin


def record(name, fields):
    return make_dataclass(name, fields.split(), frozen=True, slots=True)


Quote = record("Quote", "text author tags")
Quotes = record("Quotes", "quotes next")
Book = record("Book", "title price in_stock page")
Books = record("Books", "books next")
Bank = record("Bank", "name city state cert acquirer closed updated")
Banks = record("Banks", "banks")
Role = record("Role", "actor role url")
Movie = record("Movie", "title year director genre mpaa_rating runtime released budget rating cast")
Recipe = record("Recipe", "title ingredients image")
Summary = record("Summary", "title price description canonical")
Links = record("Links", "links")

YEAR = re.compile(r"\(.*?(\d{4})")
MINUTES = re.compile(r"(\d+) min")
TAG = re.compile(r"<[^>]+>")


def clean(text):
    return " ".join(text.split())


def price(text):
    return Decimal(text.lstrip("£"))


def day(text, layout="%B %d, %Y"):
    return date(*time.strptime(text, layout)[:3])


def link(url, href):
    return href and urljoin(url, href)


def sevens(cells):
    """One row of the bank table lacks its <tr>. A peer that does not supply it, as a browser does, counts cells."""
    return (cells[at : at + 7] for at in range(0, len(cells), 7))


def bank(name, city, state, cert, acquirer, closed, updated):
    """Some names have a br in them, so peers put a space between the texts of those cells."""
    return Bank(
        clean(name), clean(city), clean(state), int(cert), clean(acquirer), day(clean(closed)), day(clean(updated))
    )


def movie(title, heading, director, genre, texts, rating, cast):
    """`texts` has the text that follows each h4."""
    mpaa = next((text for label, text in texts.items() if "MPAA" in label), None)
    budget = texts.get("Budget:")
    return Movie(
        clean(title),
        int(YEAR.search(clean(heading))[1]),
        list(map(clean, director)),
        list(map(clean, genre)),
        mpaa and clean(mpaa),
        int(MINUTES.search(texts["Runtime:"])[1]),
        day(clean(texts["Release Date:"].partition("(")[0]), "%d %B %Y"),
        budget and int(budget.split()[0].lstrip("$£€").replace(",", "")),
        float(rating),
        cast,
    )


def summary(title, price, description, canonical):
    return Summary(clean(title or "") or None, clean(price or "") or None, description or None, canonical or None)


def links(addresses):
    return Links(list(filter(None, addresses)))


def is_wanted(label):
    return label in ("Runtime:", "Release Date:", "Budget:") or "MPAA" in label


def recipe(scripts, url):
    found = next(filter(None, (find_recipe(json.loads(script, strict=False)) for script in scripts)))
    image = found.get("image")
    image = image[0] if isinstance(image, list) else image
    image = image["url"] if isinstance(image, dict) else image
    ingredients = [text for each in found["recipeIngredient"] if (text := plain(each))]
    return Recipe(plain(found["name"]), ingredients, link(url, image))


def find_recipe(value):
    if isinstance(value, dict):
        kind = value.get("@type")
        if kind == "Recipe" or (isinstance(kind, list) and "Recipe" in kind):
            return value
        value = list(value.values())
    return next(filter(None, map(find_recipe, value)), None) if isinstance(value, list) else None


def plain(text):
    return clean(html.unescape(TAG.sub("", text)))
