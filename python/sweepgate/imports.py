"""Watches Python's import system."""

from __future__ import annotations

import os
import site
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from .counters import Counters
from .inputs import THIS_PACKAGE, Inputs, is_installed, is_tool

NO_CRAWLS = (
    "A Scrapy crawl cannot run on a stored page, since its reactor starts only once and waits for the network. "
    "In the adapter, write `from sweepgate.scrapy import spiders` and `setup = spiders(pipelines=[...])`"
)


class Searches:
    """Is asked first. Code may only ask whether a module exists, with `importlib.util.find_spec`, and never load it."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if not any(is_installed(folder + os.sep) or is_tool(folder + os.sep) for folder in path or []):
            self._inputs.note("names", name.replace(".", "/"))


class Imports:
    """Notes what is imported, and what was not found. Gives the build's own modules their counters."""

    def __init__(self, inputs: Inputs, counters: Counters | None) -> None:
        self._inputs = inputs
        self._watch_loading(counters)
        sys.meta_path[:] = [Searches(inputs), *sys.meta_path, self]

    def _watch_loading(self, counters: Counters | None) -> None:
        inputs = self._inputs
        get_code, exec_module = SourceFileLoader.get_code, SourceFileLoader.exec_module

        def get_own_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = os.path.abspath(loader.path)
            if path in inputs.own_files:
                inputs.note("imports", (None, path))
                with inputs.unwatched():
                    source = loader.get_data(path)
                return counters.compile(path, source) if counters else compile(source, path, "exec", dont_inherit=True)
            # A new virtualenv may have no bytecode, and compiling Scrapy takes seconds.
            is_in_virtualenv = path.startswith(inputs.top) and is_installed(path)
            sys.dont_write_bytecode = not (is_in_virtualenv or path.startswith(THIS_PACKAGE))
            return get_code(loader, name)

        def exec_own_module(loader: SourceFileLoader, module: ModuleType) -> None:
            if counters and os.path.abspath(loader.path) in inputs.own_files:
                with counters.importing():
                    exec_module(loader, module)
            else:
                exec_module(loader, module)
            if module.__name__ == "scrapy.crawler":
                refuse_crawls(module)

        setattr(SourceFileLoader, "get_code", get_own_code)
        setattr(SourceFileLoader, "exec_module", exec_own_module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Is asked last, so the module is missing. Outcomes then hold only until something is installed."""
        self._inputs.note("names", name.replace(".", "/"))
        if path is not None:
            return
        for folder in [os.path.abspath(each) for each in [*sys.path, site.USER_SITE] if each]:
            if (folder + os.sep).startswith(self._inputs.top):
                continue
            places = [f"{folder}/"] if is_installed(folder + os.sep) else [f"{folder}/{name}", f"{folder}/{name}.py"]
            for place in places:
                self._inputs.note("files", place)


def refuse_crawls(module: ModuleType) -> None:
    def crawl(*_: object, **__: object) -> None:
        raise RuntimeError(NO_CRAWLS)

    for name in ("CrawlerRunner", "AsyncCrawlerRunner"):
        if hasattr(module, name):
            getattr(module, name).crawl = crawl
