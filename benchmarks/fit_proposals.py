"""Fits the proposals' weights: `python -m benchmarks.fit_proposals [--cache FILE] [--compare] [--write]`.

The models are the conditional logits of `w4f.learn.propose.ranking`. Only weights are kept, and no text of a page.
"""

from __future__ import annotations

import argparse
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from w4f.compiler import compile_expression
from w4f.files import write_file
from w4f.learn.pages.page_index import PageIndex
from w4f.learn.propose import proposals
from w4f.learn.propose.kinds import body, price, recognition, sku, stock
from w4f.learn.propose.ranking import Alternative
from w4f.learn.weights import proposals as weights

from .labelled_pages import SETS, LabelledPage, labelled_pages, prices, shingles, stock_states
from .logit import STRENGTHS, Choice, cross_validated_loss, fit, write_weights
from .proposal_priors import PRIORS
from .redesigns import CORPUS

# The pull towards the priors, set by hand for each model. `--compare` shows what others give.
STRENGTH = {"PRICE": 1.0, "SKU": 1.0, "STOCK": 1.0, "BODY": 3.0, "KIND": 1.0}
# Shorter blocks are many, and hardly count in a body's score.
_MIN_BLOCK = 25
# The pages of one site are much alike, and more of them would outweigh the other sites.
_SWDE_PAGES = 3
_EMBEDDED = ("product_item", "product_by_open_graph", "product_price_embedded")


def training_choices(cache: Path | None) -> dict[str, list[Choice]]:
    """The choices of each model. `cache` keeps their features; delete it when a feature changes."""
    if cache and cache.exists():
        choices = [Choice(*each) for each in json.loads(cache.read_bytes())]
    else:
        opener, choices = compile_expression("h1.txt"), []
        # The features of a page's kind use the other models. With the priors, no fit depends on the one before.
        with mock.patch.multiple(weights, **PRIORS):
            for name in SETS:
                for page in labelled_pages(name):
                    choices += _choices(name, page, PageIndex.of(opener.open(page.path, tidy=True)))
            for path, kind in _swde_pages():
                choices.append(_kind_choice(path.parent.name, PageIndex.of(opener.open(path, tidy=True)), kind))
        if cache:
            write_file(cache, json.dumps(choices))
    return {model: [each for each in choices if each.field == model] for model in PRIORS}


def _swde_pages() -> Iterator[tuple[Path, str]]:
    """A few pages of each site, with their kind. A car's page may be taken for a product's or not, and is left out."""
    for site in sorted((CORPUS / "swde").glob("*/")):
        vertical = site.name.partition("-")[0]
        for path in sorted(site.glob("*.htm"))[:_SWDE_PAGES] if vertical != "auto" else ():
            yield path, "product" if vertical in ("book", "camera") else "other"


def _kind_choice(site: str, index: PageIndex, kind: str) -> Choice:
    found = recognition.candidates(index, proposals.listings(index)[2])
    if kind == "other":
        # A job's or a player's page may well be read as an article.
        return _choice(site, "KIND", found, lambda each: each == "article")._replace(is_absent=True)
    return _choice(site, "KIND", found, lambda each: each == kind)


def _choice(site: str, model: str, found: Sequence[Alternative[Any]], is_right: Callable[[Any], bool]) -> Choice:
    features = [{key: float(value) for key, value in each.features.items() if value} for each in found]
    right = [is_right(each.value) for each in found]
    return Choice(site, model, features, right, not any(right))


def _choices(name: str, page: LabelledPage, index: PageIndex) -> Iterator[Choice]:
    labels, choice = page.labels, partial(_choice, page.site)
    # The pagers are taken for pages of another kind, which nearly all of them are.
    yield (kind := _kind_choice(page.site, index, name.removesuffix("s")))
    if name == "products":
        # Many shops embed no data. So the markup alone must tell the kind too.
        markup = [{key: value for key, value in each.items() if key not in _EMBEDDED} for each in kind.candidates]
        if markup != kind.candidates:
            yield kind._replace(candidates=markup)
        yield choice("PRICE", price.candidates(index), lambda each: each.amount in prices(labels))
        yield choice("SKU", sku.candidates(index), lambda each: each.text in labels.get("sku", []))
        yield choice("STOCK", stock.candidates(index), lambda each: each.in_stock in stock_states(labels))
    elif name == "articles":
        wanted = shingles(labels["articleBody"])
        for block in (each for each in body.candidates(index) if each.value.length >= _MIN_BLOCK):
            own = shingles(" ".join(map(index.text, block.value.texts)))
            is_body = 2 * sum(each in wanted for each in own) > len(own)
            yield choice("BODY", [block], lambda _, is_body=is_body: is_body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the candidates' features in")
    parser.add_argument("--write", action="store_true", help="put the weights into w4f/learn/weights/proposals.py")
    parser.add_argument("--compare", action="store_true", help="cross-validate several strengths of regularisation")
    arguments = parser.parse_args()
    logging.disable()
    for model, choices in training_choices(arguments.cache).items():
        for strength in STRENGTHS if arguments.compare else ():
            print(
                f"{model}, strength {strength}: log loss {cross_validated_loss(choices, PRIORS[model], strength):.3f}"
            )
        fitted = fit(choices, PRIORS[model], STRENGTH[model])
        print(model, json.dumps(fitted), flush=True)
        if arguments.write:
            write_weights(weights, model, fitted)


if __name__ == "__main__":
    main()
