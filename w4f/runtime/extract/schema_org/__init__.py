"""`schema` and `prop`: a page's schema.org items, whether it writes them as JSON-LD, microdata or RDFa."""

from .items import items, type_names
from .properties import values

__all__ = ["items", "type_names", "values"]
