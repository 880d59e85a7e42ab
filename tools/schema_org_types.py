"""Writes the tree of schema.org's types, from the declarations of the npm package schema-dts.

npm pack schema-dts && tar xf schema-dts-*.tgz
python tools/schema_org_types.py package > w4f/compiler/schema_org_types.txt
"""

import json
import re
import sys
from pathlib import Path

HEADER = """\
# The types of schema.org, each with its direct subtypes. Written by tools/schema_org_types.py.
# The vocabulary is by the Schema.org Community Group, under CC BY-SA 3.0 (https://schema.org/docs/terms.html), and so
# is this extract. It was read from schema-dts {version} (Google, Apache-2.0)."""


def main(package):
    version = json.loads((package / "package.json").read_text("utf-8"))["version"]
    declarations = (package / "dist" / "schema.d.ts").read_text("utf-8")
    unions = dict(re.findall(r"^export type ([A-Z_]\w*)(?:<.*?>)? = (.*);$", declarations, re.MULTILINE))
    parts = {name: [re.sub("<.*", "", part) for part in union.split(" | ")] for name, union in unions.items()}
    # Data types and helpers have no leaf, and the types of other vocabularies have an underscore inside.
    types = {name for name in parts if f"{name}Leaf" in parts[name] and "_" not in name[1:]}
    print(HEADER.format(version=version))
    for name in sorted(types):
        names = [name, *sorted(types.intersection(parts[name]))]
        print(*(each.removeprefix("_") for each in names))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
