"""`schema` and `prop`: a page's schema.org items, whether it writes them as JSON-LD, microdata or RDFa."""

from .items import items as items
from .items import type_names as type_names
from .properties import values as values

__all__ = ["items", "type_names", "values"]
