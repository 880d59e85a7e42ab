from __future__ import annotations

import json

from ..export.json_schema import json_schema
from .common import KindName, Spec, kind_of, load_spec


def command(spec: Spec, kind: KindName = None) -> None:
    """Print the JSON Schema of a kind's results."""
    print(json.dumps(json_schema(kind_of(load_spec(spec), kind).schema), indent=2))
