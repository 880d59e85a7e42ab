"""A sample of the benchmark in which a simulated person clicks labelled values."""

import json

import pytest

from benchmarks.clicking import sites, tables
from tests.support import shared


@pytest.mark.parametrize("site", ["swde/job-monster", "modern/allthehealthythings.com"])
def test_the_fields_of_a_site_need_no_correction(site):
    results = sites.teach_site(shared(f"corpus/{site}"), seed=0)
    assert len(results) >= 3
    assert [result for result in results if result.corrections != 0] == []


def test_every_column_of_a_table_needs_no_correction():
    (result,) = tables.teach_tables(shared("corpus/books/detail-2025.html"), seed=0, seen=set())
    assert (result.columns, result.wrong) == (2, [])


def test_corrections_and_labels_on_no_element_are_counted(tmp_path):
    pages = {
        "a": "<h1>Oak</h1>",
        "b": "<h1>Elm</h1>",
        "c": "<h1>Ash</h1>",
        "d": "<h1>Shop</h1><h2>Yew</h2>",
        "e": "<p>",
    }
    for stem, html in pages.items():
        (tmp_path / f"{stem}.html").write_text(html)
    truth = {stem: {"tree": tree} for stem, tree in zip(pages, ("Oak", "Elm", "Ash", "Yew", "Fir"), strict=True)}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (result,) = sites.teach_site(tmp_path, seed=0)
    assert (result.corrections, result.pages, result.unfound) == (1, 4, 1)
