"""Puts a mark in each statement, function and branch arm."""

from __future__ import annotations

import ast
from typing import Any

from .source import COMPREHENSIONS, FUNCTIONS, HAS_PLACES_IN_F_STRINGS, Source, is_bare_constant

# These are built-in names, so a module's own namespace stays as it is.
MARKS = "__sweepgate__"
TYPE_OF = "__sweepgate_type__"
WATCHED = "__sweepgate_table__"

# Each page lists the entries that it read, so a longer table is left uncounted.
MAX_ENTRIES = 500

# These may be turned into text, which must not show our marks.
TYPE_FIELDS = ("annotation", "returns", "type_params")
LEAVES = (ast.Name, ast.Constant, ast.expr_context)
CASES = (ast.ExceptHandler, getattr(ast, "match_case", ast.ExceptHandler))
WITH_MARKS_INSIDE = (
    *FUNCTIONS,
    *CASES,
    *COMPREHENSIONS,
    ast.Lambda,
    ast.Module,
    ast.If,
    ast.IfExp,
    ast.BoolOp,
    ast.Assert,
    ast.comprehension,
)


class Instrumenter:
    def __init__(self, source: Source, first_mark: int) -> None:
        self.points: list[dict[str, Any]] = []
        self.classes: dict[str, int] = {}
        self._source = source
        self._first_mark = first_mark
        self._entries_left = MAX_ENTRIES

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.JoinedStr) and not HAS_PLACES_IN_F_STRINGS:
            return node
        for field in node._fields:
            value = getattr(node, field, None)
            if not value or field in TYPE_FIELDS:
                continue
            if isinstance(value, list) and isinstance(value[0], ast.stmt):
                setattr(node, field, [each for statement in value for each in self._marked(statement)])
                continue
            for part in value if isinstance(value, list) else (value,):
                if isinstance(part, ast.AST) and not isinstance(part, LEAVES):
                    self.visit(part)
        if isinstance(node, WITH_MARKS_INSIDE):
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
        return [setting(mark, statement), statement]

    def _mark_inside(self, node: Any) -> None:
        if isinstance(node, FUNCTIONS):
            entry = [setting(self._point("function", node, node), node), *class_marks(node)]
            place = int(is_bare_constant(node.body[0]))
            node.body[place:place] = entry
        elif isinstance(node, ast.Module):
            self._watch_tables(node.body)
        elif isinstance(node, ast.If):
            self._mark_branches(node)
        elif isinstance(node, ast.Lambda):
            node.body = self._arm(node.body, "function", first=node)
        elif isinstance(node, CASES):
            first = getattr(node, "pattern", node)
            node.body.insert(0, setting(self._point("arm", first, node.body[-1]), first))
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

    def _mark_branches(self, node: ast.If) -> None:
        node.body.insert(0, setting(self._point("arm", node.body[0], node.body[-1]), node))
        # An `else` that is not written has no width.
        otherwise = (node.orelse[0], node.orelse[-1]) if node.orelse else (node, None)
        node.orelse.insert(0, setting(self._point("arm", *otherwise), node))

    def _watch_tables(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            # A dataclass or a model may look at the type of what its body assigns.
            if isinstance(statement, ast.ClassDef) and not statement.decorator_list:
                self._watch_tables([each for each in statement.body if isinstance(each, ast.Assign)])
            elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
                statement.value = self._watched(statement.value)

    def _watched(self, table: ast.expr) -> ast.expr:
        """`WATCHED(table, {key: mark})`."""
        if not isinstance(table, ast.Dict) or not 0 < len(table.keys) <= self._entries_left:
            return table
        self._entries_left -= len(table.keys)
        at = place_of(table)
        entry_marks = ast.Dict([], [], **at)
        for index, (key, value) in enumerate(zip(table.keys, table.values)):
            if isinstance(key, ast.Constant) and not isinstance(value, ast.Lambda):
                entry_marks.keys.append(key)
                entry_marks.values.append(ast.Constant(self._point("entry", key, value), **at))
                table.values[index] = self._watched(value)
        return ast.Call(ast.Name(WATCHED, ast.Load(), **at), [table, entry_marks], [], **at)

    def _arm(self, value: ast.expr, kind: str = "arm", first: Any = None, last: Any = None) -> ast.expr:
        """`MARKS.__setitem__(n, 1) or value`."""
        mark, at = self._point(kind, first or value, last or value), place_of(value)
        method = ast.Attribute(ast.Name(MARKS, ast.Load(), **at), "__setitem__", ast.Load(), **at)
        call = ast.Call(method, [ast.Constant(mark, **at), ast.Constant(1, **at)], [], **at)
        return ast.BoolOp(ast.Or(), [call, value], **at)

    def _point(self, kind: str, first: Any, last: Any) -> int:
        start = self._source.start(first)
        self.points.append({"kind": kind, "start": start, "end": self._source.end(last) if last else start})
        return self._first_mark + len(self.points) - 1


def class_marks(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt]:
    first = [*function.args.posonlyargs, *function.args.args][:1]
    if not first or first[0].arg != "self":
        return []
    at = place_of(function)
    own_class = ast.Call(ast.Name(TYPE_OF, ast.Load(), **at), [ast.Name("self", ast.Load(), **at)], [], **at)
    return [setting(own_class, function)]


def setting(key: int | ast.expr, beside: ast.AST) -> ast.stmt:
    """`MARKS[key] = 1`."""
    at = place_of(beside)
    index = ast.Constant(key, **at) if isinstance(key, int) else key
    target = ast.Subscript(ast.Name(MARKS, ast.Load(), **at), index, ast.Store(), **at)
    return ast.Assign([target], ast.Constant(1, **at), **at)


def place_of(node: Any) -> dict[str, Any]:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.lineno,
        "end_col_offset": node.col_offset,
    }
