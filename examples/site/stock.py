"""What the example shop sells. The shop, its products and its places are invented."""

import re
from dataclasses import dataclass
from decimal import Decimal

CATEGORIES = {
    "tea": ("Tea", "Loose leaves from small gardens, packed each week."),
    "kitchen": ("Kitchen", "Pots, jugs and bowls that are made to be used."),
    "paper": ("Paper", "Notebooks that lie flat, and ink to fill them."),
    "garden": ("Garden", "Planters and seeds for a plot or a window sill."),
}

# The name, its price, the price before a sale, its rating, how many are left, and its maker.
_TABLE = {
    "tea": """
        Harbour Breakfast | 6.50 | | 4.7 | 42 | Saltmere Leaf
        Smoked Pine Souchong | 8.90 | 10.50 | 4.4 | 17 | Saltmere Leaf
        First Frost Green | 11.00 | | 4.8 | 9 | High Terrace
        Bergamot Afternoon | 7.25 | | 4.5 | 31 | Saltmere Leaf
        Roasted Twig | 5.80 | | | 26 | High Terrace
        Orchard Rooibos | 6.20 | 7.00 | 4.1 | 0 |
        Silver Needle Reserve | 24.00 | | 4.9 | 4 | High Terrace
        Winter Spice Chai | 7.90 | | 4.6 | 55 | Saltmere Leaf
        Meadow Camomile | 4.95 | | 4.2 | 38 |
        Iron Gate Oolong | 14.50 | 16.00 | 4.7 | 12 | High Terrace
        Peppermint & Fennel | 4.95 | | 3.9 | 47 |
        Jasmine Pearl | 16.75 | | 4.8 | 8 | High Terrace
        Crème Caramel Black | 7.40 | | | 21 | Saltmere Leaf
        Night Ferry Decaf | 6.80 | | 4.0 | 19 | Saltmere Leaf
    """,
    "kitchen": """
        Stoneware Mug | 18.00 | | 4.8 | 64 | Ketterby Pottery
        Enamel Camp Cup | 9.50 | 12.00 | 4.3 | 28 | Forge Lane
        Speckled Milk Jug | 26.00 | | 4.6 | 11 | Ketterby Pottery
        Copper Measuring Cup | 21.50 | | | 7 | Forge Lane
        Breakfast Cup | 16.00 | | 4.5 | 33 | Ketterby Pottery
        Espresso Pair | 22.00 | 28.00 | 4.4 | 0 | Ketterby Pottery
        Pint Tankard | 34.00 | | 4.9 | 5 | Forge Lane
        Soup Mug | 19.50 | | 4.2 | 24 | Ketterby Pottery
        Glass Tea Cup | 8.75 | | 3.8 | 71 |
        Collector's Silver Cup | 1250.00 | | | 1 | Forge Lane
    """,
    "paper": """
        Field Notebook | 7.00 | | 4.7 | 120 | Quill Street Press
        Linen Journal | 19.00 | 24.00 | 4.9 | 36 | Quill Street Press
        Dotted Planner | 15.50 | | 4.4 | 48 | Quill Street Press
        Pocket Sketchbook | 8.25 | | 4.5 | 59 |
        Recipe Ledger | 17.00 | | | 14 | Quill Street Press
        Five-Year Diary | 23.00 | | 4.8 | 0 | Quill Street Press
        Marbled Album | 32.00 | 38.00 | 4.6 | 6 | Quill Street Press
        Squared Exercise Book | 3.50 | | 4.1 | 200 |
        Traveller's Log | 12.90 | | 4.3 | 27 | Quill Street Press
    """,
    "garden": """
        Terracotta Herb Pot | 6.00 | | 4.6 | 80 | Ketterby Pottery
        Window Basil Kit | 11.50 | | 4.2 | 35 | Oxbow Seeds
        Glazed Fern Planter | 29.00 | 35.00 | 4.7 | 10 | Ketterby Pottery
        Zinc Seedling Pot | 4.25 | | | 96 | Forge Lane
        Wild Thyme Kit | 11.50 | | 4.0 | 22 | Oxbow Seeds
        Lemon Balm Kit | 10.00 | | 4.4 | 0 | Oxbow Seeds
        Tall Bay Planter | 54.00 | | 4.8 | 3 | Forge Lane
    """,
}


@dataclass(frozen=True)
class Product:
    number: int
    category: str
    name: str
    price: Decimal
    was: Decimal | None
    rating: str
    stock: int
    maker: str

    @property
    def slug(self) -> str:
        return re.sub("[^a-z]+", "-", self.name.lower().replace("è", "e").replace("'", ""))

    @property
    def code(self) -> str:
        return f"{self.category[:3].upper()}-{self.number + 101}"


def _products() -> list[Product]:
    products: list[Product] = []
    for category, table in _TABLE.items():
        for line in table.strip().splitlines():
            name, price, was, rating, stock, maker = (cell.strip() for cell in line.split("|"))
            before = Decimal(was) if was else None
            products.append(Product(len(products), category, name, Decimal(price), before, rating, int(stock), maker))
    return products


PRODUCTS = _products()
STOCKISTS = [
    ("The Corner Larder", "Saltmere", "Mon to Sat"),
    ("Bell & Basket", "Ketterby", "Every day"),
    ("Oxbow Stores", "Nether Oxbow", "Tue to Sun"),
    ("Number Nine", "Marlwick", "Mon to Fri"),
    ("The Old Weighhouse", "Thornmouth", "Every day"),
    ("Pennywort", "Aldersea", "Wed to Sun"),
    ("Harbour Provisions", "Saltmere", "Every day"),
    ("The Reading Room", "Quenby Cross", "Thu to Sat"),
    ("Two Magpies' Yard", "Marlwick", "Mon to Sat"),
    ("Station Kiosk", "Ketterby", "Mon to Fri"),
]
NEWS = [
    ("2025-11-03", "Winter Spice Chai is back"),
    ("2025-10-14", "A new glaze from Ketterby"),
    ("2025-09-22", "Diaries for next year have arrived"),
    ("2025-08-30", "We now deliver to Aldersea"),
    ("2025-07-11", "How to brew tea cold"),
    ("2025-06-02", "The first green tea of the year"),
    ("2025-04-19", "Herb kits for small windows"),
    ("2025-03-07", "Refills in paper bags"),
]
