"""A browser tab without the browser: it keeps what the studio's page would, and makes the same calls."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from w4f.runtime.document import Document
from w4f.studio.draft import Names, draft_of
from w4f.studio.errors import Refusal
from w4f.studio.folder import Folder
from w4f.studio.samples import Sample
from w4f.studio.workbench import Workbench


class Tab:
    """`pages` are files, of which the studio sees only those that have been opened."""

    def __init__(self, pages: list[Path]) -> None:
        self._bench = Workbench(Folder(pages[0].parent))
        self._samples = {page: Sample(Document(page.read_bytes(), name=page.name)) for page in pages}
        self._keys: dict[Path, str] = {}
        self.start_over()

    def start_over(self) -> None:
        """Empties the editor, and closes the pages."""
        self._state: dict[str, Any] = {"text": "", "page": None, "kind": None, "pages": [], "marks": {}}
        self.selected: Names | None = None

    @property
    def text(self) -> str:
        return str(self._state["text"])

    @property
    def field_names(self) -> set[str]:
        return {names[0] for names in draft_of(self.text).entries(None)}

    def rule(self, name: str) -> str:
        start, end = draft_of(self.text).entries(None)[name,].field.span
        return self.text[start:end]

    def tree(self, page: Path) -> Any:
        return self._samples[page].tree(draft_of(self.text).wrapper)

    def open(self, page: Path) -> None:
        """Brings a page into view, and opens it as a further sample if it is not one."""
        if page not in self._keys:
            self._keys[page] = self._bench.add(self._samples[page], draft_of(self.text))["id"]
        self._page, key = page, self._keys[page]
        self._state |= {"page": key, "pages": list(dict.fromkeys([*self._state["pages"], key]))}

    def close_all_but(self, pages: list[Path]) -> None:
        self._state["pages"] = [self._keys[page] for page in pages]

    def click(self, node: int, part: list[int] | None = None) -> dict[str, Any]:
        """The card for a node of the page in view."""
        return self._bench.pick(self._payload(node=node, part=part, selected=self.selected))

    def edit(self, action: str, **given: Any) -> bool:
        """Presses a button. Tells whether the studio did what it says."""
        try:
            answer = self._bench.edit(self._payload(action=action, **given))
        except Refusal:
            return False
        self._state |= {"text": answer["text"], "marks": answer["marks"]}
        self.selected = answer["names"]
        return True

    def results(self, page: Path, names: Names) -> list[tuple[int, tuple[int, ...], str]]:
        """The node, the place in the result and the text of each value that a field has in a page."""
        tree = self.tree(page)
        run = draft_of(self.text).run(None, tree)
        values = ((hit, run.at(hit.position)) for hit in run.hits.get(names, ()))
        return [(tree.numbers[hit.node], hit.position, text) for hit, text in values if isinstance(text, str)]

    def _payload(self, **given: Any) -> dict[str, Any]:
        return self._state | {"tree": self.tree(self._page).key} | given


def default_button(card: dict[str, Any]) -> dict[str, Any] | None:
    """The teaching that Enter would choose, or `None` if that is Add field."""
    return next((each for each in card["teachings"] if each["default"]), None)
