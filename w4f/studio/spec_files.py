"""A spec's file together with the folder of its saved tests, which goes by the spec's name and those of its kinds."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..files import write_file
from ..hel.diagnostics import SpecError
from ..proof.saved import folder_of
from .draft import draft_of, renamed_kinds
from .errors import Refusal
from .folder import Folder
from .saved_tests import spec_path


def save(folder: Folder, name: str, text: str, version: str | None, former_name: str | None) -> str:
    """Does `Folder.save_spec`. A spec that had another name before gets a copy of the tests that it had there."""
    tests = folder_of(folder.path(name, ".w4f"))
    former_tests = folder_of(folder.path(former_name or name, ".w4f"))
    former_kinds = _kinds_on_disk(folder, former_name or name)
    takes_tests = former_tests != tests and former_tests.is_dir()
    if takes_tests:
        folder.check_links(former_tests)
        _check_free(folder, name)
    version = folder.save_spec(name, text, version)
    if takes_tests:
        _copy(former_tests, tests)
    for old, new in renamed_kinds(former_kinds, draft_of(text).kind_titles).items():
        if (tests / old).is_dir() and not (tests / new).exists():
            (folder.check_links(tests) / old).rename(tests / new)
    return version


def rename(folder: Folder, name: str, new_name: str) -> str:
    """Moves a spec and its tests, and gives the name that it then has."""
    old, new = spec_path(folder, name), spec_path(folder, new_name)
    if not old.exists():
        raise Refusal(f"{name} is no longer on disk. Save it first.")
    # Where letter case does not count, a name that differs only in that leads to the file itself.
    if not (new.exists() and new.samefile(old)):
        _check_free(folder, new_name)
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)
    if folder_of(old).exists():
        try:
            folder_of(old).rename(folder_of(new))
        except OSError:
            new.rename(old)
            raise
    return folder.name(new)


def _check_free(folder: Folder, name: str) -> None:
    spec = folder.path(name, ".w4f")
    for path in (spec, folder_of(spec)):
        if path.exists():
            raise Refusal(f"{folder.name(path)} exists already", 409)


def _kinds_on_disk(folder: Folder, name: str) -> list[str]:
    with suppress(OSError, Refusal, SpecError):
        return draft_of(folder.read_spec(name)[0]).kind_titles
    return []


def _copy(tests: Path, target: Path) -> None:
    """The copy appears whole or not at all. Tests lie at most one folder deep."""
    with TemporaryDirectory(dir=target.parent, prefix=".w4fc-") as temporary:
        copy = Path(temporary, target.name)
        copy.mkdir()
        for path in (*tests.glob("*"), *tests.glob("*/*")):
            if path.is_dir():
                (copy / path.relative_to(tests)).mkdir()
            else:
                write_file(copy / path.relative_to(tests), path.read_bytes())
        copy.rename(target)
