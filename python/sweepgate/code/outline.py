"""Cuts a module into the pieces that a source's reach is made of."""

from __future__ import annotations

import ast
import posixpath
import re
from typing import Any

from .names import NAMES_BY_TEXT, module_names_in, parts_of
from .source import FUNCTIONS, Source, dotted, is_bare_constant, last_name

Piece = dict[str, Any]
Use = dict[str, Any]

ANY = "*"
FILE_NAME = re.compile(r"[^\s<>]{0,200}\.\w{2,5}")
IMPORTERS = ("import_module", "__import__", "load_object", "walk_modules", "spec_from_file_location")
INTROSPECTORS = ("getattr", "getmembers", "dir", *NAMES_BY_TEXT)
# Calls and decorators that only make a value.
HARMLESS = frozenset(
    {"cache", "lru_cache", "cached_property", "property", "setter", "staticmethod", "classmethod", "abstractmethod"}
    | {"dataclass", "field", "Field", "namedtuple", "compile", "getLogger", "getenv", "frozenset", "set", "dict"}
)


def outline_of(source: Source, path: str, is_adapter: bool) -> list[Piece]:
    return Outliner(source, path, is_adapter).pieces


class Outliner:
    def __init__(self, source: Source, path: str, is_adapter: bool) -> None:
        self.pieces: list[Piece] = []
        self._source = source
        self._folder = posixpath.dirname(path)
        self._parents = {part: node for node in ast.walk(source.tree) for part in ast.iter_child_nodes(node)}
        # Every name of a module can be imported.
        self._link(["exports"], {"path": []})
        for statement in source.tree.body:
            self._add_statement(statement)
        if is_adapter:
            self._add_what_the_adapter_takes()

    def _add_statement(self, statement: ast.stmt) -> None:
        name = assigned_name(statement)
        if is_bare_constant(statement) or never_runs_on_import(statement):
            self._add(statement, None)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            self._add(statement, None, hasEffect=True)
            for local, use in self._links_of(statement):
                self._link(local, use)
        elif isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            self._add(statement, [statement.name], hasEffect=may_have_effect(statement), **self._uses_in(statement))
            if not statement.name.startswith("_"):
                self._link(["exports", statement.name], {"path": [statement.name]})
        elif name:
            self._add_value(statement, [name], getattr(statement, "value"))
            if name.isupper():  # Scrapy's settings are asked for by their names as text.
                self._link(["(settings)", name], {"path": [name]})
        else:
            self._add(statement, None, hasEffect=True, **self._uses_in(statement))

    def _add_value(self, first: ast.AST, name: list[str], value: ast.expr, last: ast.AST | None = None) -> None:
        same_as = dotted(value)
        if same_as:
            self._add(first, name, last, sameAs={"path": same_as})
        elif isinstance(value, ast.Dict) and all(isinstance(key, ast.Constant) for key in value.keys):
            self._add(first, name, last)
            for key, entry in zip(value.keys, value.values):
                assert key
                self._add_value(key, [*name, key_of(key)], entry, last=entry)
        else:
            self._add(first, name, last, hasEffect=may_have_effect(value), **self._uses_in(value))

    def _add_what_the_adapter_takes(self) -> None:
        """Any attribute that it names may be one of a module that it opened."""
        nodes = list(ast.walk(self._source.tree))
        takes_any = any(last_name(node) in INTROSPECTORS for node in nodes)
        paths = [[]] if takes_any else [[node.attr] for node in nodes if isinstance(node, ast.Attribute)]
        for piece in self.pieces:
            piece["uses"] = [use for use in piece.get("uses", []) if use.get("files") != [ANY]]
        self._add(None, None, hasEffect=True, uses=[{"files": [ANY], "path": path} for path in paths])

    def _links_of(self, statement: ast.Import | ast.ImportFrom) -> list[tuple[list[str], Use]]:
        """The names that an import binds, each with what it stands for."""
        links: list[tuple[list[str], Use]] = []
        for alias in statement.names:
            if isinstance(statement, ast.Import):
                steps = alias.name.split(".")
                for count in [len(steps)] if alias.asname else range(1, len(steps) + 1):
                    local = [alias.asname] if alias.asname else steps[:count]
                    links.append((local, {"files": files_of("/".join(steps[:count])), "path": []}))
                continue
            base = posixpath.join(self._folder, *[".."] * (statement.level - 1)) if statement.level else ""
            module = posixpath.join(base, *(statement.module or "").split("."))
            if alias.name == "*":
                links.append(([], {"files": files_of(module), "path": []}))
                continue
            local = [alias.asname or alias.name]
            links.append((local, {"files": files_of(module), "path": [alias.name]}))
            links.append((local, {"files": files_of(posixpath.join(module, alias.name)), "path": []}))
        return links

    def _uses_in(self, code: ast.AST) -> dict[str, Any]:
        uses: list[Use] = []
        for name in module_names_in(code):
            uses.append({"path": [] if name.id in NAMES_BY_TEXT else [name.id, *self._keys_taken(name)]})
        texts: list[str] = []
        for node in ast.walk(code):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                uses += [use for _, use in self._links_of(node)]
            elif isinstance(node, ast.Call) and last_name(node) in IMPORTERS:
                uses.append({"files": [ANY], "path": []})
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                texts.append(node.value)
        return {
            "uses": list({str(use): use for use in uses}.values()),
            "keys": sorted({text for text in texts if text.isidentifier() and text.isupper()}),
            "fileNames": sorted({posixpath.basename(text) for text in texts if FILE_NAME.fullmatch(text)}),
        }

    def _keys_taken(self, node: ast.AST) -> list[str]:
        """The attributes and items that are taken from a value, as far as they can be followed."""
        parent = self._parents.get(node)
        if isinstance(parent, ast.Subscript) and parent.value is node:
            return [key_of(parent.slice), *self._keys_taken(parent)]
        if not isinstance(parent, ast.Attribute):
            return []
        call = self._parents.get(parent)
        if (
            parent.attr == "get"
            and isinstance(call, ast.Call)
            and call.args
            and not isinstance(call.args[0], ast.Constant)
        ):
            return [ANY]
        return (
            [] if hasattr(dict, parent.attr) or parent.attr == "__dict__" else [parent.attr, *self._keys_taken(parent)]
        )

    def _link(self, name: list[str], use: Use) -> None:
        self._add(None, name, sameAs=use)

    def _add(self, first: ast.AST | None, name: list[str] | None, last: ast.AST | None = None, **facts: Any) -> None:
        span = {"start": self._source.start(first), "end": self._source.end(last or first)} if first else {}
        self.pieces.append({**span, "name": name, **facts})


def files_of(module: str) -> list[str]:
    return [posixpath.normpath(module) + ".py", posixpath.normpath(posixpath.join(module, "__init__.py"))]


def key_of(node: ast.AST) -> str:
    if not isinstance(node, ast.Constant):
        return ANY
    # True, 1 and 1.0 are one key.
    return str(float(node.value) if isinstance(node.value, int) and abs(node.value) < 2**53 else node.value)


def assigned_name(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return getattr(statement.target, "id", None)
    is_plain = isinstance(statement, ast.Assign) and len(statement.targets) == 1
    return getattr(getattr(statement, "targets")[0], "id", None) if is_plain else None


def never_runs_on_import(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    return last_name(statement.test) == "TYPE_CHECKING" or ast.unparse(statement.test) == "__name__ == '__main__'"


def may_have_effect(node: ast.AST) -> bool:
    """Whether making this value runs code that could change something else."""
    if any(last_name(each) not in HARMLESS for each in getattr(node, "decorator_list", [])):
        return True
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        return may_have_effect(node.args)
    if isinstance(node, ast.NamedExpr) or (isinstance(node, ast.Call) and last_name(node) not in HARMLESS):
        return True
    return any(may_have_effect(part) for part in parts_of(node))
