"""The pages of an invented bookshop, and the redesigns that it goes through."""

import hashlib
import re
from typing import NamedTuple


class Book(NamedTuple):
    title: str
    author: str
    publisher: str
    price: str
    shipping: str
    stock: int
    isbn: str | None
    tags: tuple[str, ...]


BOOKS = [
    Book("Emma", "Jane Austen", "Larkspur Press", "7.99", "2.50", 22, "9780000000011", ("romance", "comedy")),
    Book("Moby-Dick", "Herman Melville", "Tern & Gull", "12.50", "3.10", 4, "9780000000028", ("sea", "whales", "epic")),
    Book("Middlemarch", "George Eliot", "Quince Editions", "9.25", "2.75", 130, None, ("society",)),
    Book("Dracula", "Bram Stoker", "Lantern House", "6.40", "1.95", 9, "9780000000042", ("horror", "letters")),
    Book(
        "Kidnapped", "Robert Louis Stevenson", "Heather Books", "5.75", "2.20", 15, "9780000000059", ("travel", "law")
    ),
    Book(
        "Jane Eyre", "Charlotte Brontë", "Moorland", "8.10", "2.60", 31, "9780000000066", ("gothic", "school", "fire")
    ),
    Book("Walden", "Henry David Thoreau", "Pondside", "4.99", "1.80", 2, "9780000000073", ("nature",)),
    Book("Oblomov", "Ivan Goncharov", "Divan Classics", "11.30", "3.40", 7, "9780000000080", ("sleep", "satire")),
]
OLD, NEW = BOOKS[:4], BOOKS[4:]


def page(title, body):
    return f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title} | Inkwell</title></head><body>
<nav><ul class="menu"><li><a href="/">Home</a></li><li><a href="/new">New</a></li>
<li><a href="/help">Help</a></li></ul></nav>
<div id="main">{body}</div>
<footer><p>Inkwell sells books that are out of copyright.</p></footer></body></html>"""


def detail(book, *, price=True, facts=("Author", "Publisher", "ISBN"), teaser=None):
    values = {"Author": book.author, "Publisher": book.publisher, "ISBN": book.isbn}
    rows = "".join(f"<tr><th>{name}</th><td>{values[name]}</td></tr>" for name in facts if values[name])
    tags = "".join(f'<li><a class="tag" href="/tag/{tag}">{tag}</a></li>' for tag in book.tags)
    cost = f'<p class="price">£{book.price}</p>' * price
    aside = f'<aside><h3>Also read</h3><a href="/x">{teaser.title}</a> <i>£{teaser.price}</i></aside>' if teaser else ""
    return page(
        book.title,
        f"""<h1 class="name">{book.title}</h1>
<div class="offer">{cost}<p class="shipping">£{book.shipping}</p>
<p class="stock">In stock ({book.stock} available)</p></div>
<table class="facts">{rows}</table><h2>Subjects</h2><ul class="tags">{tags}</ul>{aside}""",
    )


def pager(following):
    link = f'<li class="next"><a href="{following}">Next</a></li>' if following else ""
    return f'<ul class="pager"><li class="previous"><a href="/1">Previous</a></li>{link}</ul>'


def cards(books, following="/3", *, price=True):
    def card(book):
        tags = " ".join(f'<a class="tag" href="/tag/{tag}">{tag}</a>' for tag in book.tags)
        isbn = f'<p class="isbn">{book.isbn}</p>' if book.isbn else ""
        cost = f'<p class="price">£{book.price}</p>' * price
        return f"""<article class="book"><h3><a href="/book/{book.stock}.html">{book.title}</a></h3>
<p class="by">by <span class="author">{book.author}</span></p>{isbn}{cost}<p class="shipping">£{book.shipping}</p>
<div class="tags">Tags: {tags}</div></article>"""

    return page(
        "Catalogue", f'<h1>Catalogue</h1><div class="shelf">{"".join(map(card, books))}</div>{pager(following)}'
    )


def table(books, columns=("Title", "Author", "Publisher", "Price", "Shipping")):
    def row(book):
        cells = dict(zip(("Title", "Author", "Publisher"), book, strict=False))
        cells |= {"Price": f"£{book.price}", "Shipping": f"£{book.shipping}"}
        return "<tr>" + "".join(f"<td>{cells[name]}</td>" for name in columns) + "</tr>"

    head = "".join(f"<th>{name}</th>" for name in columns)
    return page("Stock", f'<h1>Stock</h1><table id="stock"><tr>{head}</tr>{"".join(map(row, books))}</table>')


def renamed(html):
    """Every class and id becomes a hash."""

    def hashed(found):
        return f'{found[1]}="x{hashlib.sha256(found[2].encode()).hexdigest()[:6]}"'

    return re.sub(r'\b(class|id)="([^"]*)"', hashed, html)


def wrapped(html):
    """Every heading, paragraph, list and card gets a box around it."""
    html = re.sub(r"<(?:h[123]|p|ul|article|table)\b", r"<div>\g<0>", html)
    return re.sub(r"</(?:h[123]|p|ul|article|table)>", r"\g<0></div>", html)
