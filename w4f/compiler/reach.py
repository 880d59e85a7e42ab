"""The part of the runtime that a wrapper can reach, which is all that its package carries.

The search starts at the generated modules and follows names. A module's function, class or constant is reached when
reached code names it. A member of a module that is passed around, as an engine is, is reached when reached code uses
an attribute or a string of that name. So is a method of a protocol, or of a class that the generated modules import
for their own use, or of one in `_INTERNAL`. Any other class is kept whole: a library or the user may call its methods.

A part of a definition that stands below a comment `# Only with: a b` is reached only if one of those words holds. A
word with a dot, such as `schema.ListOf`, holds once that definition is reached. Any other holds if the generated
modules have it as a keyword argument, an attribute or a string.

What is not reached is cut out of the source by whole lines, and the rest stays as it is written.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .emit import Generated
from .source_files import SourceFile, Unit, own_file

# Generated code does not import these classes, but no library and no user calls their methods either.
_INTERNAL = {"mapping.Mapper", "mapping.Place", "opening.Opener", "tables.Table", "trace.Trace", "urls.Base"}


class Reach:
    """A search through the runtime. `runtime` is what the `generated` modules call its package.

    `roots` has each module and member that they import from it.
    """

    def __init__(self, generated: Iterable[Generated], runtime: str) -> None:
        self._names: dict[SourceFile, set[str]] = {}
        self._modules_named: dict[SourceFile, set[str]] = defaultdict(set)
        self._units: set[Unit] = set()
        self._attributes: set[str] = set()
        # What is reached once some code uses the attribute that is its key.
        self._waiting: dict[str, list[tuple[SourceFile, Unit | str]]] = defaultdict(list)
        # The words that hold, and the optional parts that wait for each other word.
        self._words: set[str] = set()
        self._optional: dict[str, list[tuple[SourceFile, Unit]]] = defaultdict(list)
        self._opened: set[SourceFile] = set()
        self._pending: list[tuple[SourceFile, Unit | str]] = []
        self.roots: list[tuple[str, str]] = []
        # The classes whose methods only our own code calls.
        self._internal: set[Unit] = set()
        for module in generated:
            self._add_generated(module, runtime)

    def add(self, module: str, member: str) -> None:
        """Reaches a member of a module."""
        if source := own_file(f"{module}.{member}"):
            self._open(f"{module}.{member}", source)
        elif source := own_file(module):
            self._enter(module)
            self._pending.append((source, member))

    def sources(self) -> dict[str, str]:
        """The text of each file that is reached, by its path below the runtime's package."""
        while self._pending:
            source, item = self._pending.pop()
            if isinstance(item, Unit):
                self._reach_unit(source, item)
            else:
                self._reach_name(source, item)
        return {
            source.path.removeprefix("w4f/"): source.cut(names | self._modules_named[source], self._units)
            for source, names in self._names.items()
        }

    def _add_generated(self, generated: Generated, runtime: str) -> None:
        source = SourceFile("wrapper", generated.frame, is_package=True)
        source.definitions.pop("__all__", None)
        units = [*source.effects, *(unit for each in source.definitions.values() for unit in each)]
        units.append(_unit_of(generated.words))
        for unit in units:
            self._use_attributes(unit.attributes)
            self._words |= unit.attributes | unit.keywords
        names = {name for unit in units for name in unit.names}
        members = {member for unit in units for member in unit.members}
        for alias, (module, member) in source.imported.items():
            if not module:
                continue
            module = module.replace(f"wrapper.{runtime}", "w4f", 1)
            self.roots.append((module, member))
            if alias not in names and own_file(f"{module}.{member}"):
                for owner, attribute in members:
                    if owner == alias:
                        self._add_attribute(f"{module}.{member}", attribute)
            else:
                self.add(module, member)
            if alias.startswith("_") and (home := own_file(module)):
                self._internal.update(home.definitions.get(member, ()))

    def _add_attribute(self, module: str, attribute: str) -> None:
        """Reaches a name that a module binds, even where a module inside it has the same name."""
        source = own_file(module)
        assert source is not None
        self._enter(module)
        self._pending.append((source, attribute))

    def _enter(self, module: str) -> None:
        """Importing a module runs it, and the packages around it."""
        while module != "w4f":
            if (source := own_file(module)) and source not in self._names:
                self._names[source] = set()
                self._pending += [(source, unit) for unit in source.effects]
            module = module.rpartition(".")[0]

    def _open(self, module: str, source: SourceFile) -> None:
        """A module that is held as a value can be asked for any member."""
        if source not in self._opened:
            self._opened.add(source)
            self._enter(module)
            # Only a package offers what it has imported as its own.
            for name in (*source.definitions, *(source.imported if source.is_package else ())):
                self._await_attribute(name, source, name)

    def _reach_name(self, source: SourceFile, name: str) -> None:
        if name not in self._names[source]:
            self._names[source].add(name)
            self._pending += [(source, unit) for unit in source.definitions.get(name, ())]
            if name in source.definitions:
                self._add_word(f"{source.stem}.{name}", source.definitions[name])
            if name in source.conditions:
                self._pending.append((source, source.conditions[name]))
            module, member = source.imported.get(name, (None, name))
            if module:
                self.add(module, member)

    def _add_word(self, word: str, definitions: list[Unit]) -> None:
        self._words.add(word)
        self._pending += self._optional.pop(word, ())
        if word in _INTERNAL:
            self._internal.update(definitions)

    def _reach_unit(self, source: SourceFile, unit: Unit) -> None:
        if unit in self._units:
            return
        self._units.add(unit)
        self._pending += [(source, name) for name in unit.names]
        for owner, attribute in unit.members:
            self._reach_member(source, owner, attribute)
        self._use_attributes(unit.attributes)
        for module, member in unit.imports:
            if module:
                self.add(module, member)
        for part in unit.optional:
            if self._words.isdisjoint(part.only_with):
                for word in part.only_with:
                    self._optional[word].append((source, part))
            else:
                self._pending.append((source, part))
        is_kept_whole = unit not in self._internal and not unit.is_protocol
        for name, method in unit.methods:
            if is_kept_whole or name.startswith("__") or name in unit.names:
                self._pending.append((source, method))
            else:
                self._await_attribute(name, source, method)

    def _reach_member(self, source: SourceFile, owner: str, attribute: str) -> None:
        """Of a module that is named before a dot, only that one member is needed."""
        package, member = source.imported.get(owner, (None, owner))
        if package and owner not in source.conditions and own_file(f"{package}.{member}"):
            self._modules_named[source].add(owner)
            self._add_attribute(f"{package}.{member}", attribute)
        else:
            self._pending.append((source, owner))

    def _await_attribute(self, attribute: str, source: SourceFile, item: Unit | str) -> None:
        if attribute in self._attributes:
            self._pending.append((source, item))
        else:
            self._waiting[attribute].append((source, item))

    def _use_attributes(self, attributes: Iterable[str]) -> None:
        for attribute in attributes:
            self._attributes.add(attribute)
            self._pending += self._waiting.pop(attribute, ())


def _unit_of(words: Iterable[str]) -> Unit:
    """What code with these `Expression.words` uses. Parsing that code would take a sixth of a compile's time."""
    unit = Unit(range(0))
    for word in words:
        owner, dot, attribute = word.partition(".")
        if dot:
            unit.attributes.add(attribute)
            unit.members.add((owner, attribute))
        else:
            unit.keywords.add(word.removesuffix("="))
    return unit
