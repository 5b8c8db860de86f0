"""Whether an adapter may carry something from one page to the next."""

from __future__ import annotations

import ast
import os
import re

from .source import FUNCTIONS, last_name

CHANGES_A_VALUE = re.compile(
    r"add|append|extend|insert|update|setdefault|pop\w*|remove|discard|clear|sort|next|send|setattr|__\w+__"
)
REMEMBERS = re.compile(r"cache|memo", re.IGNORECASE)


def may_keep_state(adapter_path: str) -> bool:
    """In doubt, it may."""
    with open(adapter_path, "rb") as file:
        module = ast.parse(file.read())
    for node in ast.walk(module):
        if REMEMBERS.search(last_name(node) or "") or imports_a_helper(node, os.path.dirname(adapter_path)):
            return True
        is_for_pages = isinstance(node, (*FUNCTIONS, ast.Lambda)) and getattr(node, "name", None) != "setup"
        if is_for_pages and any(changes_a_value(part) for part in ast.walk(node)):
            return True
    return False


def changes_a_value(node: ast.AST) -> bool:
    if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
        return True
    is_change = isinstance(node, ast.Call) and CHANGES_A_VALUE.fullmatch(last_name(node) or "")
    return bool(is_change) or isinstance(node, (ast.Global, ast.Nonlocal, ast.AugAssign))


def imports_a_helper(node: ast.AST, folder: str) -> bool:
    if not isinstance(node, (ast.Import, ast.ImportFrom)):
        return False
    names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
    paths = [os.path.join(folder, name.partition(".")[0]) for name in names]
    return any(os.path.exists(path) or os.path.exists(f"{path}.py") for path in paths)
