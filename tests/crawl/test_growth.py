"""A next page that only grew does not repeat its rows."""

import json
from decimal import Decimal

import pytest

from w4f.crawl import Job

pytestmark = pytest.mark.usefixtures("either_store")

SPEC = """EXTRACTION_RULES {
  title: str = h1.txt;
  prices: list[Decimal] = css("li")[*].txt;
  next: Link[Page] | None = a.click();
}"""


def crawled(serve, tmp_path, pages):
    """A job over a chain of pages, each given as its title and its items."""
    markup = {}
    for at, (title, items) in enumerate(pages):
        link = f"<a href=/{at + 1}>more</a>" if at + 1 < len(pages) else ""
        markup[f"/{at}"] = f"<h1>{title}</h1><ul>{''.join(f'<li>{item}.50' for item in items)}</ul>{link}"
    (tmp_path / "a.w4f").write_text(SPEC)
    job = Job.create(tmp_path / "a.job", tmp_path / "a.w4f", urls=[f"{serve(markup).url}/0"], delay=0)
    assert job.run().state == "done"
    return job


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([("2 of 5", [1, 2]), ("4 of 5", [1, 2, 3, 1]), ("5 of 5", [1, 2, 3, 1, 5])], [[1, 2], [3, 1], [5]]),
        ([("Chat", [3, 4]), ("Chat", [1, 2, 3, 4])], [[3, 4], [1, 2]]),
        ([("Teas", [1, 2]), ("Pots", [1, 2, 3])], [[1, 2], [1, 2, 3]]),
        ([("Day 1", [1]), ("Day 2", [1, 2])], [[1], [1, 2]]),
        ([("Teas", [1, 2]), ("Teas", [1, 3, 4])], [[1, 2], [1, 3, 4]]),
    ],
    ids=["grows", "grows upward", "another page", "one item by chance", "one item stays on top"],
)
def test_only_a_page_that_grew_loses_the_earlier_items(serve, tmp_path, pages, expected):
    job = crawled(serve, tmp_path, pages)
    texts = [[f"{item}.50" for item in items] for items in expected]
    assert [row["prices"] for row in job.rows()] == [[Decimal(text) for text in page] for page in texts]
    assert [json.loads(page.nsl)[1] for page in job.pages()] == texts
