"""Fits the weights of the next-page link: `python -m benchmarks.fit_next_link [--write]`.

It prints how often a proposal's field `next` is the labelled link, when the weights are fitted without the page's site.
The pages and their labels are autopager's. Only the weights are kept, and no text of a page.
"""

from __future__ import annotations

import argparse
import logging
from collections.abc import Iterator, Sequence
from unittest import mock
from urllib.parse import urljoin

from w4f.learn.pages.opening import open_pages
from w4f.learn.propose import pagination
from w4f.learn.weights import next_link as weights

from .labelled_pages import LabelledPage, labelled_pages, plain_address, proposed_result, scores
from .logit import Choice, fit, fit_by_fold, fold_of, write_weights

# What each feature is expected to weigh, in log-odds. Fitting starts here, and may not change a sign.
PRIORS = {
    "bias": -3.0, "rel_next": 5.0, "says_next": 4.0, "says_more": 0.5, "mentions_next": 1.5, "titled_next": 3.5,
    "named_next": 2.5, "icon_points_on": 1.5, "icon_named_next": 1.5, "arrow": 2.5, "double_arrow": 1.5,
    "follows_current_page": 2.5, "same_target_as_successor": 2.5, "several_targets": -3.0, "in_head": -3.5,
    "in_pager": 1.0, "page_number_in_address": 1.0, "more_with_page_number": 2.0, "beside_numbers": 0.5,
    "address_like_numbers": 1.0, "address_unlike_numbers": -1.0, "skips_successor": -3.0, "after_last_number": -1.0,
    "leads_back": -6.0, "in_slideshow": -5.0, "named_other_end": -3.0, "disabled": -7.0, "says_newer": -4.0,
    "leads_to_other_item": -4.0, "loads_more": 3.5, "numbers_disagree": -1.5, "says_title": -4.5,
    "leads_to_itself": -7.0, "beside_last_of_all": -4.0, "among_years": -3.0, "icon_with_page_number": 1.0,
}  # fmt: skip
# The pull towards the priors. The pages are few, and most features are rare among them.
STRENGTH = 3.0


def _choices(pages: Sequence[LabelledPage]) -> Iterator[Choice]:
    for page in pages:
        (index,) = open_pages([page.path])
        found = pagination.candidates(index)
        # The labels take older entries for the previous page, but a crawl has to follow them.
        if pagination.pages_by_age(index) or any(each.features["says_newer"] for each in found):
            continue
        bases = [index.dom.attr(each, "href") for each in index.select(index.page.top, "base[href]")]
        base, wanted = urljoin(page.labels["url"], bases[0] if bases else ""), page.labels["next"]
        addresses = (urljoin(base, (index.dom.attr(each.value, "href") or "").strip()) for each in found)
        right = [plain_address(each) in map(plain_address, wanted) for each in addresses]
        features = [{name: float(value) for name, value in each.features.items() if value} for each in found]
        yield Choice(page.site, "next", features, right, not any(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the weights into w4f/learn/weights/next_link.py")
    arguments = parser.parse_args()
    logging.disable()
    pages = labelled_pages("pagers")
    with mock.patch.dict(weights.NEXT_LINK, PRIORS):
        choices = list(_choices(pages))
    if arguments.write:
        write_weights(weights, "NEXT_LINK", fit(choices, PRIORS, STRENGTH))
    by_fold, results = fit_by_fold(choices, PRIORS, STRENGTH), []
    for page in pages:
        with mock.patch.dict(weights.NEXT_LINK, by_fold[fold_of(page.site)]):
            results.append((page, proposed_result(page)))
    figures = ", ".join(f"{share:.1%} {outcome}" for outcome, share in scores("pagers", results).items())
    print(f"of {len(pages)} pages of {len({page.site for page in pages})} sites, {figures}")


if __name__ == "__main__":
    main()
