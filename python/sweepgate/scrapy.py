"""An adapter for a Scrapy project:

from sweepgate.scrapy import spiders

setup = spiders()
"""

from __future__ import annotations

import configparser
import copy
import importlib
import importlib.util
import os
import pathlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

from scrapy.settings import Settings
from scrapy.utils.spider import iter_spider_classes

from .adapter import Build, Page
from .crawl import Crawl

# `name = "quotes"` in a class's own body.
SPIDER_NAME = re.compile(rb"""^(?: {1,4}|\t)name\s*(?::[^=\n]+)?=\s*["']([^"'\n]+)["']\s*(?:#.*)?$""", re.MULTILINE)

# The source of a page that `sweepgate try` is given on its own.
NO_SOURCE = "none"


def spiders(
    pipelines: Sequence[str] = (), settings: Mapping[str, Any] | None = None, project: str = "."
) -> Callable[[Build], Callable[[Page], Any]]:
    """Reads each source with the spider of its name. `project` is the folder of scrapy.cfg."""
    paths = [pipelines] if isinstance(pipelines, str) else list(pipelines)

    def setup(build: Build) -> Callable[[Page], Any]:
        finder = SpiderFinder(build, project_settings(build.root / project, settings or {}))

        def parse(page: Page) -> Any:
            found = finder.find(page.params.get("spider", page.source))
            if found is None and page.source == NO_SOURCE:
                found = finder.only()
            if found is None:
                return build.unsupported
            return Crawl(page, build._parent, *found, paths).items()

        return parse

    return setup


def project_settings(folder: pathlib.Path, overrides: Mapping[str, Any]) -> Settings:
    config = configparser.ConfigParser()
    config.read(folder / "scrapy.cfg", encoding="utf-8-sig")
    module = os.environ.get("SCRAPY_SETTINGS_MODULE") or config.get("settings", "default", fallback=None)
    sys.path.insert(0, str(folder))
    settings = Settings()
    if module:
        settings.setmodule(module, priority="project")
    settings.setdict(dict(overrides), priority="cmdline")
    if not settings.getlist("SPIDER_MODULES"):
        raise LookupError(
            'No SPIDER_MODULES are set. Name the folder of scrapy.cfg with spiders(project="FOLDER"), '
            'or the modules with spiders(settings={"SPIDER_MODULES": ["shop.spiders"]})'
        )
    return settings


class SpiderFinder:
    """Imports only the spider that a page needs. Scrapy's own loader would have every source load every spider."""

    def __init__(self, build: Build, settings: Settings) -> None:
        self._build = build
        self._settings = settings
        self._paths: list[pathlib.Path] = []
        self._found: dict[str, tuple[Any, Settings]] = {}
        self._names: dict[str, list[str]] = {}
        for package in settings.getlist("SPIDER_MODULES"):
            for module, path in modules_in(package, build):
                with build._inputs.unwatched():
                    text = path.read_bytes().replace(b"\r", b"")
                self._names[module] = [name.decode(errors="replace") for name in SPIDER_NAME.findall(text)]
                self._paths.append(path)

    def find(self, name: str) -> tuple[Any, Settings] | None:
        """A spider's class, and its settings. A module that spells out no name may compute one."""
        named = [module for module, names in self._names.items() if name in names]
        unnamed = [module for module, names in self._names.items() if not names]
        for module in named or unnamed:
            for spider in iter_spider_classes(importlib.import_module(module)):
                if spider.name != name:
                    continue
                if name not in self._found:
                    self._found[name] = spider, copy_of(self._settings)
                    spider.update_settings(self._found[name][1])
                return self._found[name]
        # That there is none follows from all of them.
        for path in self._paths:
            self._build._inputs.note("files", str(path))
            self._build._inputs.note("files", f"{path.parent}/")
        return None

    def only(self) -> tuple[Any, Settings] | None:
        names = sorted(name for names in self._names.values() for name in names)
        if len(names) == 1:
            return self.find(names[0])
        raise LookupError(f"Name the page's spider with --source, as one of: {', '.join(names)}")


def copy_of(settings: Settings) -> Settings:
    """`Settings.copy` takes longer than a page does, mostly for Scrapy's own lists of components."""
    own = copy.copy(settings)
    own.attributes = {}
    for name, setting in settings.attributes.items():
        is_shared = name.endswith("_BASE") or isinstance(setting.value, (str, int, float, type(None)))
        own.attributes[name] = type(setting)(
            setting.value if is_shared else copy.deepcopy(setting.value), setting.priority
        )
    return own


def modules_in(package: str, build: Build) -> Iterator[tuple[str, pathlib.Path]]:
    spec = importlib.util.find_spec(package)
    if spec is None:
        raise ModuleNotFoundError(f"SPIDER_MODULES names {package!r}, and there is no such module")
    if not spec.submodule_search_locations and spec.origin:
        yield package, pathlib.Path(spec.origin)
    for folder in map(pathlib.Path, dict.fromkeys(spec.submodule_search_locations or [])):
        with build._inputs.unwatched():
            paths = sorted(folder.rglob("*.py"))
        for path in paths:
            steps = [step for step in path.relative_to(folder).with_suffix("").parts if step != "__init__"]
            if not any("." in step for step in steps):
                yield ".".join([package, *steps]), path
