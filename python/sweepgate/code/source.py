"""A file's syntax tree, and places in it."""

from __future__ import annotations

import ast
import importlib.util
import sys
from typing import Any

# A line from 1, and a column from 0 in UTF-16 units.
Position = tuple[int, int]

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
HAS_PLACES_IN_F_STRINGS = sys.version_info >= (3, 12)


class Source:
    def __init__(self, content: bytes, path: str) -> None:
        """Raises SyntaxError as an import would."""
        self.tree = ast.parse(content, path)
        self._lines = importlib.util.decode_source(content).split("\n")

    def start(self, node: Any) -> Position:
        decorators = getattr(node, "decorator_list", None)
        if decorators:
            return decorators[0].lineno, node.col_offset
        return self._position(node.lineno, node.col_offset)

    def end(self, node: Any) -> Position:
        return self._position(node.end_lineno, node.end_col_offset)

    def token_after(self, node: Any) -> Position:
        """Where the next word or operator stands, past closing brackets and comments."""
        line, offset = node.end_lineno, node.end_col_offset
        while True:
            text = self._lines[line - 1].encode()
            rest = text[offset:].lstrip(b" \t\f)\\")
            if (rest and not rest.startswith(b"#")) or line == len(self._lines):
                return self._position(line, len(text) - len(rest))
            line, offset = line + 1, 0

    def _position(self, line: int, byte_offset: int) -> Position:
        text = self._lines[line - 1]
        if text.isascii():
            return line, byte_offset
        return line, len(text.encode()[:byte_offset].decode(errors="ignore").encode("utf-16-le")) // 2


def is_bare_constant(node: ast.AST) -> bool:
    """A docstring, or `...`."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def dotted(node: ast.AST) -> list[str] | None:
    """["a", "b"] for `a.b`, and None for anything but names."""
    if isinstance(node, ast.Attribute):
        start = dotted(node.value)
        return start and [*start, node.attr]
    return [node.id] if isinstance(node, ast.Name) else None


def last_name(node: ast.AST) -> str | None:
    """The last word of `name`, `a.name` or `a.name()`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else None
