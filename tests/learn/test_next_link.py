"""The link to the next page: which one is taken, and that its rule holds on the pages after it."""

import pytest

import w4f
from tests.support import shared
from w4f.learn.specs import proposed_spec
from w4f.learn.weights.next_link import NEXT_LINK

ITEMS = "<h1>Trees</h1><ul>" + "".join(f"<li><b>Oak {n}</b> <i>{n} m</i></li>" for n in "abcd") + "</ul>"


def links(taught, shown=None):
    wrapper = w4f.loads(proposed_spec([ITEMS + taught]))
    values = wrapper.to_dict(wrapper.parse(ITEMS + (shown or taught), url="https://trees.example/"))
    return {name: link and link.rpartition("/")[2] for name, link in values.items() if name in ("next", "older")}


def numbers(current, other, page):
    shown = ((current if n == page else other).format(n=n) for n in range(1, 5))
    return f'<div class="pages">{"".join(shown)}</div>'


@pytest.mark.parametrize(
    ("current", "other"),
    [
        ("<b>{n}</b><span>|</span>", '<a href="/{n}">{n}</a><span>|</span>'),
        (" [{n}] ", ' <a href="/{n}">[{n}]</a> '),
        ('<li class="active"><a href="/{n}">{n} <span>(current)</span></a>', '<li><a href="/{n}">{n}</a>'),
        ('<li><a aria-current="page" href="/{n}">{n}</a>', '<li><a href="/{n}">{n}</a>'),
        ('<a class="on" href="/{n}">{n}</a>', '<a href="/{n}">{n}</a>'),
        ('<li><a href="#">{n}</a>', '<li><a href="/{n}">{n}</a>'),
        ('<span class="current"><span>Page </span>{n}</span>', '<a href="/{n}"><span>Page </span>{n}</a>'),
    ],
    ids=["bold", "bare text", "marked item", "marked link", "odd one out", "link to itself", "with a word"],
)
def test_a_pager_of_numbers_alone(current, other):
    first, third, last = (numbers(current, other, page) for page in (1, 3, 4))
    assert [links(first, each)["next"] for each in (first, third, last)] == ["2", "4", None]


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/p{n}"><img src="/img/btn_next.gif"></a>',
        '<a href="/p{n}"><i class="fa fa-chevron-right"></i></a>',
        '<a href="/p{n}" title="Next Page - Results {n}1 to {n}9">+</a>',
        '<a href="/p{n}">Следующая страница →</a>',
        '<a href="/p{n}">More upcoming walks</a>',
        '<a href="/p{n}">Next 20 walks</a>',
        '<a href="/p{n}">Mehr laden</a>',
        '<a href="/p{n}"><svg><use href="/icons.svg#chevron-right"/></svg></a>',
        '<a href="/p{n}"><i class="material-icons">chevron_right</i></a>',
        '<a href="/p{n}" class="arrow-right"></a>',
    ],
)
def test_a_link_is_known_by_what_it_shows(link):
    layout = '<div class="pager"><a href="/">Home</a>' + link + "</div>"
    assert links(layout.format(n=2), layout.format(n=5)) == {"next": "p5"}


@pytest.mark.parametrize(
    "pager",
    [
        '<ul class="pagination"><li class="disabled"><a href="/p4">Next</a></ul>',
        '<div class="pager"><a href="/p3">3</a><b>4</b><a href="/p3">»</a></div>',
        '<div class="carousel"><a class="next" href="/slide">›</a></div>',
        '<link rel="next" href="/p5">',
        '<div class="pager"><a href="/p3">3</a><b>4</b><a class="next" href="/p4">Next</a></div>',
        '<div class="pager">Page 4 of 4 <a href="/p4">Next</a></div>',
        '<link rel="canonical" href="/p4"><a href="/p4">Next</a>',
        '<div class="nav-next"><a rel="next" href="/oaks">Oaks of old</a></div>',
        '<p><a href="/2019">2019</a> <b>2020</b> <a href="/2021">2021</a>',
        '<div class="prev-next"><a href="/p3">Back</a></div>',
    ],
)
def test_no_next_page(pager):
    assert links(pager) == {}


def test_a_pager_that_counts_items():
    assert links('<p><a href="/0">1-20</a> | <b>21-40</b> | <a href="/40">41-60</a>') == {"next": "40"}


def test_a_double_arrow_to_the_last_page_is_passed_over():
    assert links('<p class="pager"><b>1</b> <a href="/p2">2</a> <a href="/p3">3</a> <a href="/p9">»</a>') == {
        "next": "p2"
    }


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [("", "", {"older": "3"}), ("prev", "next", {"older": "3", "next": "1"}), ("next", "prev", {"next": "3"})],
)
def test_links_by_age_are_named_as_the_site_names_them(older, newer, expected):
    pager = f'<a class="{older}" href="/page/3">Older posts</a><a class="{newer}" href="/page/1">Newer posts</a>'
    assert links(pager) == expected


def test_every_weight_has_a_prior():
    from benchmarks.fit_next_link import PRIORS

    assert list(NEXT_LINK) == list(PRIORS)


@pytest.mark.slow
def test_a_sample_of_real_pagers():
    """Every tenth page. The one miss is a blog whose labels take the newer posts for the next page."""
    from benchmarks.labelled_pages import labelled_pages, proposed_result, scores

    shared("corpus/pagers")
    found = scores("pagers", [(page, proposed_result(page)) for page in labelled_pages("pagers")[::10]])
    assert found["right"] >= 0.9 and found["wrong"] == 0
