"""Which names a piece of code takes from its module."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any

from .source import COMPREHENSIONS, FUNCTIONS, last_name

SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef)

# Besides the built-ins of this Python: those of other versions and platforms, and what the compiler adds.
ALWAYS_DEFINED = frozenset(("WindowsError", "ExceptionGroup", "BaseExceptionGroup", "aiter", "anext"))


def parts_of(node: ast.AST) -> Iterator[ast.AST]:
    """Without a function's annotations, which do not bear on what it does."""
    for field, value in ast.iter_fields(node):
        if field != "returns" and not (field == "annotation" and isinstance(node, ast.arg)):
            yield from (part for part in (value if isinstance(value, list) else [value]) if isinstance(part, ast.AST))


def bound_in(scope: Any) -> set[str]:
    """The names that a module, function or class gives a value."""
    names: set[str] = set()
    declared_global: set[str] = set()
    nodes: list[Any] = list(parts_of(scope))
    for node in nodes:
        if isinstance(node, ast.Global):
            declared_global.update(node.names)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        else:  # A def, a class, `except ... as`, a capture in `match`, or a type parameter.
            names.update(name for field in ("name", "rest") if isinstance(name := getattr(node, field, None), str))
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, SCOPES):
            nodes += parts_of(node)
    return names if isinstance(scope, ast.Module) else names - declared_global


def module_names_in(node: Any, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """Each name that no function or comprehension around it binds."""
    if isinstance(node, ast.Name) and node.id not in local:
        yield node
    inner, outside = local, []
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        inner, outside = local | bound_in(node), [node.args, *getattr(node, "decorator_list", [])]
    elif isinstance(node, COMPREHENSIONS):
        targets = (each for loop in node.generators for each in ast.walk(loop.target))
        inner = local | {each.id for each in targets if isinstance(each, ast.Name)}
        yield from (name for name in module_names_in(node.generators[0].iter, local) if name.id in inner)
    for part in parts_of(node):
        yield from module_names_in(part, local if part in outside else inner)


def local_scopes(module: ast.Module) -> dict[ast.AST, ast.AST]:
    """For each use of a local variable, the function or comprehension that it belongs to."""
    scopes: dict[ast.AST, ast.AST] = {}
    # The outer ones come first, so an inner one that binds the same name has the last word.
    for scope in ast.walk(module):
        if isinstance(scope, COMPREHENSIONS):
            targets = (each for loop in scope.generators for each in ast.walk(loop.target))
            names, inside = {each.id for each in targets if isinstance(each, ast.Name)}, list(ast.walk(scope))
        elif isinstance(scope, (*FUNCTIONS, ast.Lambda)):
            body: list[ast.AST] = [scope.body] if isinstance(scope, ast.Lambda) else [*scope.body]
            inside = [each for statement in body for each in ast.walk(statement)]
            shared = {name for each in inside if isinstance(each, (ast.Nonlocal, ast.Global)) for name in each.names}
            names = bound_in(scope) - shared
        else:
            continue
        scopes.update({each: scope for each in inside if isinstance(each, ast.Name) and each.id in names})
    return scopes


def uses_of_own_functions(module: ast.Module) -> set[ast.Name]:
    own = {statement.name for statement in module.body if isinstance(statement, FUNCTIONS)}
    return {name for name in module_names_in(module) if name.id in own and isinstance(name.ctx, ast.Load)}


def undefined_names(module: ast.Module) -> set[ast.Name]:
    """The uses of names that nothing defines. None where names may come from elsewhere, as with `import *`."""
    defined = bound_in(module) | set(vars(builtins)) | ALWAYS_DEFINED
    excused: set[ast.AST] = set()
    for node in ast.walk(module):
        is_star = isinstance(node, ast.alias) and node.name == "*"
        if is_star or (isinstance(node, ast.Name) and node.id in ("globals", "exec")):
            return set()
        if isinstance(node, ast.Global):
            defined.update(node.names)
        elif isinstance(node, ast.ClassDef):
            own = bound_in(node)
            excused.update(name for name in names_outside_bodies(node) if name.id in own)
            parameters = {parameter.name for parameter in getattr(node, "type_params", [])}
            excused.update(name for name in ast.walk(node) if getattr(name, "id", None) in parameters)
        elif isinstance(node, ast.AnnAssign):
            excused.update(ast.walk(node.annotation))
        elif isinstance(node, ast.Try) and any(expects_name_error(handler) for handler in node.handlers):
            excused.update(each for statement in node.body for each in ast.walk(statement))
    unknown = (name for name in module_names_in(module) if name.id not in defined and not name.id.startswith("__"))
    return {name for name in unknown if isinstance(name.ctx, ast.Load) and name not in excused}


def names_outside_bodies(cls: ast.ClassDef) -> Iterator[ast.Name]:
    """A class's own names are visible in its body, and not inside its methods."""
    nodes: list[Any] = list(cls.body)
    for node in nodes:
        if isinstance(node, ast.Name):
            yield node
        nodes += [node.args, *node.decorator_list] if isinstance(node, FUNCTIONS) else parts_of(node)


def expects_name_error(handler: ast.ExceptHandler) -> bool:
    return handler.type is not None and any(last_name(each) == "NameError" for each in ast.walk(handler.type))
