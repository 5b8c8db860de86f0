"""A module's code with all else taken out: comments, docstrings, annotations, layout and the choice of quotes."""

from __future__ import annotations

import ast
import re
from typing import Any

from .names import local_scopes, undefined_names, uses_of_own_functions
from .source import FUNCTIONS, HAS_PLACES_IN_F_STRINGS, Position, Source, dotted, is_bare_constant, last_name

Node = dict[str, Any]

MAX_DEPTH = 200
NOT_CODE = ("ctx", "kind", "type_comment", "returns", "type_params", "simple")
OPERATORS = (ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
# The field after which a node's own token stands, where that is not at its start.
LEADING = {ast.BinOp: "left", ast.Compare: "left", ast.IfExp: "body", ast.Call: "func", ast.BoolOp: "values"}
LEADING.update({ast.Attribute: "value", ast.Subscript: "value"})

# Texts, numbers and plain names, alone or in an f-string.
PLAIN_VALUES = (ast.Constant, ast.Name, ast.Load, ast.JoinedStr, ast.FormattedValue, ast.Tuple, ast.List)
LOG_CALL = re.compile(
    r"print|warnings\.warn|traceback\.print_exc|(self|spider)\.log"
    r"|(.*[._])?log(ger|ging)?\.(debug|info|warn|warning|error|exception|critical|log)",
    re.IGNORECASE,
)


def tree_of(source: Source) -> list[Node]:
    return TreeReader(source).list_of(source.tree.body, source.tree, (1, 0))


class TreeReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._undefined = undefined_names(source.tree)
        self._scopes = local_scopes(source.tree)
        self._own_uses = uses_of_own_functions(source.tree)
        self._has_places = True
        self._depth = 0

    def list_of(self, parts: list[Any], parent: ast.AST, at: Position) -> list[Node]:
        spelled = [part if isinstance(parent, ast.ClassDef) else without_annotation(part) for part in parts]
        return [self._read(part, at) for part in spelled if not is_inert(part)]

    def _read(self, node: Any, outer_at: Position) -> Node:
        if node is None:
            return {"type": "Nothing", "at": outer_at}
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise RecursionError
        at = self._own_token(node) or outer_at
        had_places = self._has_places
        self._has_places &= HAS_PLACES_IN_F_STRINGS or not isinstance(node, ast.JoinedStr)
        words: list[str] = []
        parts: dict[str, list[Node]] = {}
        for field, value in ast.iter_fields(node):
            values = value if isinstance(value, list) else [] if value is None else [value]
            if field in NOT_CODE or (field == "annotation" and isinstance(node, ast.arg)):
                continue
            if isinstance(node, ast.Dict):
                parts["entries"] = parts.get("entries") or self._entries(node, at)
            elif any(isinstance(each, ast.AST) and not isinstance(each, OPERATORS) for each in values):
                parts[field] = self.list_of(values, node, at)
            elif values and values[0] is not None:
                words.append(
                    f"{field}={[type(each).__name__ if isinstance(each, OPERATORS) else each for each in values]!a}"
                )
        self._has_places = had_places
        self._depth -= 1
        kind = type(node).__name__ + ("Statement" if isinstance(node, (ast.stmt, ast.ExceptHandler)) else "")
        read = {"type": kind, "label": " ".join(words), "at": at, "parts": parts, **self._facts(node)}
        return {field: value for field, value in read.items() if value}

    def _entries(self, table: ast.Dict, at: Position) -> list[Node]:
        entries = []
        for key, value in zip(table.keys, table.values):
            start = self._source.start(key or value) if self._has_places else at
            parts = {"key": [self._read(key, start)], "value": [self._read(value, start)]}
            title = {"title": ascii(key.value)} if isinstance(key, ast.Constant) else {}
            entries.append({"type": "Entry", "at": start, "parts": parts, **title})
        return entries

    def _own_token(self, node: Any) -> Position | None:
        if not self._has_places:
            return None
        if type(node) in LEADING:
            leading = getattr(node, LEADING[type(node)])
            return self._source.token_after(leading[0] if isinstance(leading, list) else leading)
        placed = getattr(node, "pattern", node) if not hasattr(node, "lineno") else node
        return self._source.start(placed) if hasattr(placed, "lineno") else None

    def _facts(self, node: Any) -> Node:
        facts: Node = {"title": title_of(node), "log": log_of(node)}
        if node in self._scopes:
            facts["scope"] = [self._source.start(self._scopes[node]), self._source.end(self._scopes[node])]
        elif node in self._own_uses:
            facts["ofFile"] = True
        if isinstance(node, (*FUNCTIONS, ast.Lambda)) and self._has_places:
            span = {"start": self._source.start(node), "end": self._source.end(node)}
            facts["function"] = {"name": getattr(node, "name", None), **span}
        if node in self._undefined:
            facts["undefinedName"] = node.id
        return facts


def without_annotation(node: Any) -> Any:
    """In a class an annotation is code: a dataclass or a Pydantic model acts on it."""
    if not isinstance(node, ast.AnnAssign):
        return node
    return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def is_inert(node: Any) -> bool:
    return isinstance(node, ast.Pass) or is_bare_constant(node)


def title_of(node: Any) -> str | None:
    """What a statement declares or a member is called, by which its old and new versions find each other."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.alias)):
        return node.name
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) and node.value.isidentifier() else None
    if isinstance(node, (ast.keyword, ast.arg)):
        return node.arg
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return last_name(node.value if isinstance(node, ast.Expr) else node)


def log_of(node: Any) -> str | None:
    """For a statement that only logs, whether its arguments can throw."""
    call = node.value if isinstance(node, ast.Expr) else None
    if not isinstance(call, ast.Call) or not LOG_CALL.fullmatch(".".join(dotted(call.func) or [])):
        return None
    parts = [part for given in (*call.args, *(each.value for each in call.keywords)) for part in ast.walk(given)]
    if any(isinstance(part, ast.NamedExpr) for part in parts):
        return None
    is_plain = all(isinstance(part, PLAIN_VALUES) and not getattr(part, "format_spec", None) for part in parts)
    return "safe" if is_plain else "mayThrow"
