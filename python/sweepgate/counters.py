"""Which of the build's code ran."""

from __future__ import annotations

import builtins
import contextlib
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .code.instrument import MARKS, TYPE_OF, WATCHED, Instrumenter
from .code.source import Source
from .inputs import file_of
from .marks import marks
from .table import watched

Hits = dict[str, set[int]]
# A module's code, and the mark of each of its classes.
Compiled = tuple[CodeType, dict[str, int]]

# A file's marks start at a multiple of this, so they are the same in every fork.
MARKS_OF_A_FILE = 2**20


class Counters:
    """Compiles the build's modules with marks in them, and keeps what ran at import apart from what ran on a page."""

    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self._first_marks = {path: index * MARKS_OF_A_FILE for index, path in enumerate(names)}
        self._files = list(names.values())
        self._compiled: dict[str, Compiled] = {}
        self.newly_compiled: dict[str, Compiled] = {}
        self._new_points: dict[str, list[Any]] = {}
        self._import_depth = 0
        self._on_page: Hits = {}
        self._at_import: Hits = {}
        vars(builtins).update({MARKS: marks, TYPE_OF: type, WATCHED: watched})
        self._built_in = set(vars(builtins))

    def compile(self, path: str, content: bytes) -> CodeType:
        if path not in self._compiled:
            source = Source(content, path)
            instrumenter = Instrumenter(source, self._first_marks[path])
            code = compile(instrumenter.visit(source.tree), path, "exec", dont_inherit=True)
            self._compiled[path] = self.newly_compiled[path] = code, instrumenter.classes
            self._new_points[self._names[path]] = instrumenter.points
        self._new_points.setdefault(self._names[path], [])
        return self._compiled[path][0]

    def keep(self, compiled: dict[str, Compiled]) -> None:
        """Takes over what a fork compiled."""
        self._compiled.update(compiled)

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        if self._import_depth == 0:
            self._move_marks(self._on_page)
        self._import_depth += 1
        try:
            yield
        finally:
            self._import_depth -= 1
            if self._import_depth == 0:
                self._move_marks(self._at_import)

    def end_set_up(self) -> None:
        self.newly_compiled = {}
        self._move_marks(self._on_page)
        for name, points in self._on_page.items():
            self._at_import.setdefault(name, set()).update(points)
        self._on_page = {}

    def take_hits(self) -> dict[str, list[int]]:
        self._move_marks(self._on_page)
        taken, self._on_page = self._on_page, {}
        return in_order(taken)

    def take_observed(self) -> dict[str, Any]:
        added = sorted(vars(builtins).keys() - self._built_in)  # As `gettext.install` adds `_`.
        self._built_in.update(added)
        taken = {"points": self.take_points(), "atImport": in_order(self._at_import), "globals": added}
        self._at_import = {}
        return taken

    def take_points(self) -> dict[str, list[Any]]:
        """Each file is taken out by itself, since another thread may be adding one."""
        return {name: self._new_points.pop(name) for name in list(self._new_points)}

    def _move_marks(self, hits: Hits) -> None:
        while marks:
            key, _ = marks.popitem()
            for mark in [key] if isinstance(key, int) else self._marks_of_class(key):
                file, index = divmod(mark, MARKS_OF_A_FILE)
                hits.setdefault(self._files[file], set()).add(index)

    def _marks_of_class(self, cls: type) -> list[int]:
        """A subclass that only sets attributes has no code that runs on a page, and yet shapes what its base does."""
        places = [(file_of(sys.modules.get(each.__module__)) or "", each.__name__) for each in cls.__mro__]
        own = [(self._compiled[path][1], name) for path, name in places if path in self._compiled]
        return [classes[name] for classes, name in own if name in classes]


def in_order(hits: Hits) -> dict[str, list[int]]:
    return {name: sorted(points) for name, points in hits.items()}
