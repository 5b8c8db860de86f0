"""What a parser reads besides its page."""

import os
import sys
import sysconfig

STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
THIS_PACKAGE = os.path.dirname(__file__) + os.sep


def is_tool(path):
    """This package and Python's own: no part of a parser."""
    is_standard = path.startswith(STANDARD_LIBRARY) and "-packages" not in path
    return is_standard or path.startswith(("<", THIS_PACKAGE))


class Inputs:
    """Notes the modules, files and variables that the parser uses, since its outcomes hold only while they do."""

    # These look through every folder on sys.path. What they find shows in sys.modules.
    MODULE_FINDERS = ("importlib._boot", "_frozen_importlib", "importlib.metadata")

    def __init__(self):
        self._seen = set()
        self._new = {"imports": [], "files": [os.path.realpath(sys.executable)], "variables": []}
        self._module_count = 0
        sys.addaudithook(self._audit)
        environ = type(os.environ)
        get_variable, stat = environ.__getitem__, os.stat

        def noted_get(variables, name):
            if name not in ("TZ", "LC_ALL"):
                self.note("variables", os.fsdecode(name))
            return get_variable(variables, name)

        def noted_stat(path, *values, **options):
            self._note_path(path)
            return stat(path, *values, **options)

        environ.__getitem__, os.stat = noted_get, noted_stat

    def note(self, kind, item):
        if (kind, item) not in self._seen:
            self._seen.add((kind, item))
            self._new[kind].append(item)

    def _note_path(self, path, suffix=""):
        if isinstance(path, (str, bytes, os.PathLike)) and not is_tool(path := os.path.abspath(os.fsdecode(path))):
            self.note("files", path + suffix)

    def _audit(self, event, values):
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        if sys._getframe(1).f_globals.get("__name__", "").startswith(self.MODULE_FINDERS):
            return
        if event != "open":
            self._note_path(values[0] or ".", "/")
        elif not values[2] & os.O_WRONLY:
            self._note_path(values[0])

    def take(self):
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            for module in list(sys.modules.values()):
                path = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(path, str) and not is_tool(path):
                    self.note("imports", (None, os.path.realpath(path)))
        taken, self._new = self._new, {kind: [] for kind in self._new}
        return taken
