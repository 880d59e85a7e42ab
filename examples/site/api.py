"""The example shop's JSON API. Its list goes on by a cursor, and each product has an answer of its own."""

from base64 import b64encode

from stock import PRODUCTS, Product

DEFAULT_SIZE = 12
BY_ID = {str(product.number + 1): product for product in PRODUCTS}


def products(asked: object) -> dict[str, object]:
    """The page after the cursor `after`. As many APIs do, it reports a fault in its answer and not by its status."""
    if not isinstance(asked, dict):
        return {"error": "the body must be a JSON object"}
    after, size = asked.get("after"), asked.get("size", DEFAULT_SIZE)
    listed = [each for each in PRODUCTS if asked.get("category") in ("", None, each.category)]
    cursors = [_cursor(each) for each in listed]
    if after and after not in cursors:
        return {"error": "there is no such cursor"}
    if not isinstance(size, int) or size < 1:
        return {"error": "size must be a whole number above 0"}
    start = cursors.index(after) + 1 if after else 0
    end = start + size
    items = [{"id": each.number + 1, "name": each.name, "price": str(each.price)} for each in listed[start:end]]
    return {"items": items, "cursor": cursors[end - 1] if end < len(listed) else None}


def details(product: Product) -> dict[str, object]:
    return {"code": product.code, "stock": product.stock, "maker": product.maker or None}


def _cursor(product: Product) -> str:
    return b64encode(product.code.encode()).decode()
