"""The folder in which a browser keeps the frames and pictures of a page that was saved "complete"."""

from __future__ import annotations

import os
import re

# The folder has the page's name, and then the word for "files" in the browser's language.
_FOLDER = re.compile(
    r"(.+)[-_. ](?:files?|dateien|fichiers|bestanden|archivos|filer|tiedostot|pliki|soubory|súbory|elemei|ficheiros"
    r"|arquivos|dosyalar|datoteke|fitxers|failid|fails|bylos|fajlovi|fitxategiak|файлы)",
    re.IGNORECASE | re.DOTALL,
)
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".HTML", ".HTM")


def holds_assets(folder: str) -> bool:
    """Whether a folder is named so, after a page that lies beside it."""
    named = _FOLDER.fullmatch(folder)
    return named is not None and any(os.path.isfile(named[1] + ending) for ending in _PAGE_ENDINGS)
