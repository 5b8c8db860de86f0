"""Puts a mark in each statement, function and branch arm."""

from __future__ import annotations

import ast
from typing import Any

from .source import FUNCTIONS, HAS_PLACES_IN_F_STRINGS, Source, is_bare_constant

# Both are built-in names, so a module's own namespace stays as it is.
MARKS = "__sweepgate__"
TYPE_OF = "__sweepgate_type__"

# These may be turned into text, which must not show our marks.
TYPE_FIELDS = ("annotation", "returns", "type_params")


class Instrumenter:
    def __init__(self, source: Source, first_mark: int) -> None:
        self.points: list[dict[str, Any]] = []
        self.classes: dict[str, int] = {}
        self._source = source
        self._first_mark = first_mark

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.JoinedStr) and not HAS_PLACES_IN_F_STRINGS:
            return node
        for field, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, [each for statement in value for each in self._marked(statement)])
            elif field not in TYPE_FIELDS:
                for part in value if isinstance(value, list) else [value]:
                    if isinstance(part, ast.AST):
                        self.visit(part)
        self._mark_inside(node)
        return node

    def _marked(self, statement: ast.stmt) -> list[ast.stmt]:
        self.visit(statement)
        # A docstring and an import from __future__ must come first. A function has run only once it is entered.
        is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
        if is_future or is_bare_constant(statement) or isinstance(statement, FUNCTIONS):
            return [statement]
        mark = self._point("statement", statement, statement)
        if isinstance(statement, ast.ClassDef):
            self.classes[statement.name] = mark
        return [setting(ast.Constant(mark), statement), statement]

    def _mark_inside(self, node: Any) -> None:
        if isinstance(node, FUNCTIONS):
            entry = [setting(ast.Constant(self._point("function", node, node)), node), *class_marks(node)]
            place = int(is_bare_constant(node.body[0]))
            node.body[place:place] = entry
        elif isinstance(node, ast.Lambda):
            node.body = self._arm(node.body, "function", first=node)
        elif isinstance(node, ast.ExceptHandler) or type(node).__name__ == "match_case":
            first = getattr(node, "pattern", node)
            node.body.insert(0, setting(ast.Constant(self._point("arm", first, node.body[-1])), first))
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self._arm(node.body), self._arm(node.orelse)
        elif isinstance(node, ast.BoolOp):
            node.values[1:] = [self._arm(value) for value in node.values[1:]]
        elif isinstance(node, ast.Assert) and node.msg:
            node.msg = self._arm(node.msg)
        elif isinstance(node, ast.comprehension):
            node.ifs = [self._arm(condition) for condition in node.ifs]
        elif isinstance(node, ast.DictComp):
            node.key = self._arm(node.key, last=node.value)
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)) and not isinstance(node.elt, ast.Starred):
            node.elt = self._arm(node.elt)

    def _arm(self, value: ast.expr, kind: str = "arm", first: Any = None, last: Any = None) -> ast.expr:
        """`MARKS.__setitem__(n, 1) or value`."""
        mark = ast.Constant(self._point(kind, first or value, last or value))
        method = ast.Attribute(ast.Name(MARKS, ast.Load()), "__setitem__", ast.Load())
        call = placed(ast.Call(method, [mark, ast.Constant(1)], []), value)
        return ast.copy_location(ast.BoolOp(ast.Or(), [call, value]), value)

    def _point(self, kind: str, first: Any, last: Any) -> int:
        self.points.append({"kind": kind, "start": self._source.start(first), "end": self._source.end(last)})
        return self._first_mark + len(self.points) - 1


def class_marks(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
    first = [*function.args.posonlyargs, *function.args.args][:1]
    if not first or first[0].arg != "self":
        return []
    return [setting(ast.Call(ast.Name(TYPE_OF, ast.Load()), [ast.Name("self", ast.Load())], []), function)]


def setting(key: ast.expr, at: ast.AST) -> ast.stmt:
    """`MARKS[key] = 1`."""
    target = ast.Subscript(ast.Name(MARKS, ast.Load()), key, ast.Store())
    statement: ast.stmt = placed(ast.Assign([target], ast.Constant(1)), at)
    return statement


def placed(node: Any, at: ast.AST) -> Any:
    return ast.fix_missing_locations(ast.copy_location(node, at))
