"""What a parser reads besides its page."""

from __future__ import annotations

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType
from typing import Any

STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
THIS_PACKAGE = os.path.dirname(__file__) + os.sep


def is_installed(path: str) -> bool:
    return f"site-packages{os.sep}" in path or f"dist-packages{os.sep}" in path


def is_tool(path: str) -> bool:
    """This package and Python's own: no part of a parser."""
    is_standard = path.startswith(STANDARD_LIBRARY) and not is_installed(path)
    return is_standard or path.startswith(("<", THIS_PACKAGE))


def frames_up() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


class Inputs:
    """Notes the modules, files and variables that the parser uses, since its outcomes hold only while they do."""

    # These look through every folder on sys.path. What they find shows in sys.modules.
    MODULE_FINDERS = ("importlib._boot", "_frozen_importlib", "importlib.metadata")
    FILE_EVENTS = frozenset(("open", "os.listdir", "os.scandir"))
    PROCESS_EVENTS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.exec"))

    def __init__(self, top: str, own_files: set[str]) -> None:
        self.top = top + os.sep
        self.own_files = own_files
        self._seen: set[tuple[str, Any]] = set()
        self._new: dict[str, Any] = {"files": [os.path.realpath(sys.executable)]}
        self._modules: set[str] = set()
        self._is_watching = True
        sys.addaudithook(self._audit)
        environ = type(os.environ)
        get_variable, stat = environ.__getitem__, os.stat

        def noted_get(variables: Any, name: Any) -> Any:
            if name not in ("TZ", "LC_ALL"):
                self.note("variables", os.fsdecode(name))
            return get_variable(variables, name)

        def noted_stat(path: Any, *values: Any, **options: Any) -> os.stat_result:
            self._note_path(path)
            return stat(path, *values, **options)

        setattr(environ, "__getitem__", noted_get)
        setattr(os, "stat", noted_stat)

    @contextlib.contextmanager
    def unwatched(self) -> Iterator[None]:
        """For reads of our own."""
        was_watching, self._is_watching = self._is_watching, False
        try:
            yield
        finally:
            self._is_watching = was_watching

    def note(self, kind: str, item: Any) -> None:
        if self._is_watching and (kind, item) not in self._seen:
            self._seen.add((kind, item))
            self._new.setdefault(kind, []).append(item)

    def _note_path(self, given: Any, suffix: str = "") -> None:
        if not isinstance(given, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(given))
        if not is_tool(path):
            self.note("files", path + suffix)

    def _audit(self, event: str, values: tuple[Any, ...]) -> None:
        if event in self.PROCESS_EVENTS and self._is_watching and not is_importing_a_package():
            self._new["incomplete"] = "a subprocess"
        if event == "sqlite3.connect":
            self._note_path(values[0])
        if event not in self.FILE_EVENTS:
            return
        caller = sys._getframe(1)
        # `pkgutil.get_data` reads through a module's loader.
        is_data = caller.f_code.co_name == "get_data" and not str(values[0]).endswith((".py", ".pyc"))
        if caller.f_globals.get("__name__", "").startswith(self.MODULE_FINDERS) and not is_data:
            return
        if event != "open":
            self._note_path(values[0] or ".", "/")
        elif not values[2] & os.O_WRONLY:
            self._note_path(values[0])

    def take(self) -> dict[str, Any]:
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            path = file_of(sys.modules.get(name))
            # A new file of the build could take a package's place.
            self.note("names", name.partition(".")[0])
            # An installer replaces a package whole, so outside the build its outermost module stands for the others.
            is_inner = path and is_installed(path) and file_of(sys.modules.get(name.rpartition(".")[0]))
            if path and is_inner and not path.startswith(self.top):
                continue
            if path and not is_tool(path) and path not in self.own_files:
                with self.unwatched():
                    real = path if is_installed(path) else os.path.realpath(path)
                self.note("imports", (None, real))
        taken, self._new = self._new, {}
        return taken


def file_of(module: object) -> str | None:
    # A lazy module would load itself if it were asked for an attribute.
    path = getattr(module, "__dict__", {}).get("__file__")
    return os.path.abspath(path) if isinstance(path, str) else None


def is_importing_a_package() -> bool:
    """Packages ask the system about itself as they load, as `ctypes.util.find_library` does."""
    modules = (frame.f_code.co_filename for frame in frames_up() if frame.f_code.co_name == "<module>")
    path = next(modules, THIS_PACKAGE)
    return not path.startswith(THIS_PACKAGE) and (is_installed(path) or path.startswith(STANDARD_LIBRARY))
