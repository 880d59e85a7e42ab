"""`schema` and `prop` against what others wrote: `python -m benchmarks.schema_org [--differences]`.

Recipes are compared with the labels of recipe-scrapers' contributors, and products with what extruct finds.
"""

import argparse
import html
import json
import warnings
from collections import Counter

import extruct

import w4f

from .workloads import SHARED

RECIPE_RULES = """EXTRACTION_RULES {
  title        = schema("Recipe"), prop "name";
  author       = schema("Recipe"), prop "author";
  ingredients  = schema("Recipe"), prop[*] "recipeIngredient";
  instructions = schema("Recipe"), prop[*] "recipeInstructions";
  image        = schema("Recipe"), prop "image";
}"""
PRODUCT_RULES = """EXTRACTION_RULES {
  name  = schema("Product"), prop "name";
  price = schema("Product"), prop "offers.price";
}"""


def folded(value):
    """A text or a list of them, in a form in which spacing does not count."""
    if isinstance(value, list):
        return list(map(folded, value)) or None
    return None if value is None else " ".join(str(value).split()) or None


def recipes(wrapper):
    """Each field of each page, with our value and its label. Of a field without labels, only whether it is found."""
    for path in sorted((SHARED / "corpus" / "recipes").glob("*.html")):
        labels = json.loads(path.with_suffix(".json").read_bytes())
        for field, value in wrapper.to_dict(wrapper.parse(path.read_bytes())).items():
            if field in labels:
                yield field, path.stem, folded(value), folded(labels[field])
            else:
                yield f"{field} (no labels: found)", path.stem, bool(value), True


def products(wrapper):
    """Each field that either side finds, with our value and extruct's."""
    for path in sorted((SHARED / "corpus" / "products").glob("*.html")):
        text = path.read_text("utf-8")
        data = extruct.extract(text, syntaxes=["json-ld", "microdata", "rdfa"], uniform=True, errors="ignore")
        product = first_product([*data.get("json-ld", ()), *data.get("microdata", ()), *data.get("rdfa", ())])
        by_id = {node["@id"]: node for node in data.get("rdfa", ())}
        offers = [by_id.get(offer.get("@id"), offer) for offer in member(product, "offers") if isinstance(offer, dict)]
        prices = [price for offer in offers for price in member(offer, "price")]
        for field, ours, theirs in zip(("name", "price"), wrapper.extract(text), (member(product, "name"), prices)):
            theirs = next(filter(None, (folded(html.unescape(str(each))) for each in theirs)), None)
            if ours or theirs:
                yield field, path.stem, comparable(folded(ours)), comparable(theirs)


def member(node, name):
    """The values of a property in extruct's data, where RDFa has long names and wrapped values."""
    value = node.get(name, node.get(f"http://schema.org/{name}", []))
    values = value if isinstance(value, list) else [value]
    return [each.get("@value", each) if isinstance(each, dict) else each for each in values if each is not None]


def first_product(nodes):
    """The outermost product, or an empty object."""
    for node in nodes:
        types = member(node, "@type") if isinstance(node, dict) else ()
        if "product" in (str(name).split("/")[-1].lower() for name in types):
            return node
        if isinstance(node, dict | list):
            nodes += node.values() if isinstance(node, dict) else node
    return {}


def comparable(text):
    """extruct reads JSON's numbers as floats, which loses their last zeros."""
    try:
        return float(text)
    except (TypeError, ValueError):
        return text


def report(title, rows, show_differences):
    print(title)
    totals, equal = Counter(), Counter()
    for field, page, ours, theirs in rows:
        totals[field] += 1
        equal[field] += ours == theirs
        if show_differences and ours != theirs:
            if isinstance(ours, list) and isinstance(theirs, list):
                ours, theirs = [x for x in ours if x not in theirs], [x for x in theirs if x not in ours]
            print(f"    {page} {field}: {ours!r:.150} against {theirs!r:.150}")
    for field, total in totals.items():
        print(f"  {field}: {equal[field]} of {total}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="turbohtml")
    parser.add_argument("--differences", action="store_true", help="print each value that differs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    report("Recipes, equal to the label", recipes(w4f.loads(RECIPE_RULES, engine=options.engine)), options.differences)
    report("Products, equal to extruct", products(w4f.loads(PRODUCT_RULES, engine=options.engine)), options.differences)


if __name__ == "__main__":
    main()
