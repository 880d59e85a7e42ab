"""The words of the language, for the editor's colours and the list of types, and the selector of sort keys."""

from __future__ import annotations

import json

from flask import Response

from ...hel.vocabulary import CALLS, CLAUSES, CONTAINERS, KEYWORDS, OPERATORS, SECTIONS, TYPES, VALUES
from ...learn.clicks import SORT_KEYS


def vocabulary_script() -> Response:
    """The vocabulary as a JavaScript module."""
    words = {
        "keywords": [name for name in SECTIONS | KEYWORDS if name.isupper()],
        "clauses": list(CLAUSES),
        "calls": list(CALLS),
        "values": [name for name, word in VALUES.items() if not word.is_call],
        "operators": list(OPERATORS),
        "types": [{"name": w.name, "label": w.label, "detail": w.detail} for w in (TYPES | CONTAINERS).values()],
        "sortKeys": SORT_KEYS,
    }
    return Response(f"export default {json.dumps(words)};\n", mimetype="text/javascript")
