"""How long it takes to learn a list of 10,000 rows: `python -m benchmarks.long_list`."""

from __future__ import annotations

import time
from decimal import Decimal

import w4f
from w4f.learn import Example, learn

_ROWS = 10_000
# The markup around a list, and that of each of its rows.
_LAYOUTS = {
    "table": (
        "<table><thead><tr><th>Name<th>Price<th>Town</thead>{}</table>",
        '<tr><td><a href="/item">{name}</a><td>{price}<td>{town}',
    ),
    "cards": (
        "<div>{}</div>",
        '<div class="card"><h3><a href="/item">{name}</a></h3><span class="price">${price}</span><p>{town}</p></div>',
    ),
}


def _row(number: int) -> dict[str, object]:
    price = Decimal(f"{number * 7 % 1000}.{number % 90 + 10}")
    return {"name": f"Item {number} name", "price": price, "town": f"Town {number % 97}"}


def main() -> None:
    rows = [_row(number) for number in range(_ROWS)]
    # The first call in a process loads the grammar and the locales.
    learn([Example("<h1>1</h1>", {"number": 1})])
    for name, (outer, inner) in _LAYOUTS.items():
        page = outer.format("".join(inner.format_map(row) for row in rows))
        started = time.process_time()
        spec = learn([Example(page, {"rows": [rows[1], rows[-1000]]})]).spec
        seconds = time.process_time() - started
        wrapper = w4f.loads(spec or "")
        if wrapper.to_dict(wrapper.parse(page))["rows"] != rows:
            raise SystemExit(f"{name}: the learned spec does not give the rows")
        print(f"{name}: {seconds:.1f} s of CPU time")


if __name__ == "__main__":
    main()
