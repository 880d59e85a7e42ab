"""Reads and writes specs as an editor does. In a test's text, ‸ is the cursor."""

import re

from benchmarks.lsp_client import EVERYTHING, Client

CURSOR = "‸"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")


def position_of(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset_of(text, position):
    line = list(_LINE.finditer(text))[position["line"]]
    return line.start() + len(line[0].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le"))


class Editor(Client):
    """Has one spec open, whose `text` it keeps."""

    def show(self, path, marked):
        """Opens the text as this file, and gives its faults."""
        self.text = marked.replace(CURSOR, "")
        self.cursor = position_of(self.text, max(marked.find(CURSOR), 0))
        return self.open(path.as_uri(), self.text)

    def at_cursor(self, what, **params):
        return self.ask(what, position=self.cursor, **params)

    def under(self, range_):
        return self.text[offset_of(self.text, range_["start"]) : offset_of(self.text, range_["end"])]

    def edited(self, edits):
        text = self.text
        spans = [([offset_of(text, each["range"][end]) for end in ("start", "end")], each["newText"]) for each in edits]
        for (start, end), new in sorted(spans, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def hints(self):
        """Each hint by the first word of its line."""
        lines = re.split(r"\r\n|\r|\n", self.text)
        found = self.ask("inlayHint", range=EVERYTHING)
        return {re.search(r"\w+|$", lines[each["position"]["line"]])[0]: each["label"] for each in found}

    def completions(self):
        return {item["label"]: item for item in self.at_cursor("completion")["items"]}
