"""Measures proposals, cross-validated by site: `python -m benchmarks.proposals [--cache FILE]`.

Each page gets its proposal from weights that were fitted without its site.
"""

from __future__ import annotations

import argparse
import logging
import time
from pathlib import Path
from statistics import median
from unittest import mock

from w4f.learn.weights import proposals as weights

from .fit_proposals import STRENGTH, training_choices
from .labelled_pages import labelled_pages, proposed_result, scores
from .logit import fit_by_fold, fold_of
from .proposal_priors import PRIORS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the candidates' features in")
    logging.disable()
    choices = training_choices(parser.parse_args().cache)
    by_fold = {model: fit_by_fold(own, PRIORS[model], STRENGTH[model]) for model, own in choices.items()}
    for name in ("products", "articles"):
        results, times = [], []
        for page in labelled_pages(name):
            with mock.patch.multiple(weights, **{model: own[fold_of(page.site)] for model, own in by_fold.items()}):
                start = time.process_time()
                results.append((page, proposed_result(page)))
                times.append(time.process_time() - start)
        figures = ", ".join(f"{figure} {value:.3f}" for figure, value in scores(name, results).items())
        sites = len({page.site for page, _ in results})
        print(f"{name}, {len(results)} pages of {sites} sites: {figures}", flush=True)
        print(f"  CPU seconds to propose and run: median {median(times):.2f}, slowest {max(times):.2f}")


if __name__ == "__main__":
    main()
