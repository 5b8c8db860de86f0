"""A dict that marks the entries that are read."""

from __future__ import annotations

from typing import Any, Callable

from .marks import marks


def reading_one(name: str) -> Callable[..., Any]:
    def method(table: Table, key: Any, *rest: Any) -> Any:
        if key in table.entry_marks:
            marks[table.entry_marks[key]] = 1
        return getattr(dict, name)(table, key, *rest)

    return method


def reading_all(name: str) -> Callable[..., Any]:
    def method(table: Table, *values: Any) -> Any:
        marks.update(dict.fromkeys(table.entry_marks.values(), 1))
        return getattr(dict, name)(table, *values)

    return method


class Table(dict[Any, Any]):
    """Stands in for a dict that is written out at the top of a module or a class."""

    __slots__ = ("entry_marks",)

    def __init__(self, *values: Any, **named: Any) -> None:
        super().__init__(*values, **named)
        self.entry_marks: dict[Any, int] = {}

    def __reduce_ex__(self, _: Any) -> Any:
        """A copy is a plain dict."""
        return dict, (list(self.items()),)


for each in ("__getitem__", "__contains__", "get", "pop", "setdefault"):
    setattr(Table, each, reading_one(each))
for each in ("__iter__", "__reversed__", "__repr__", "__eq__", "__or__", "__ror__", "keys", "values", "items", "copy"):
    setattr(Table, each, reading_all(each))
# An error's message names the type of the object that it is about.
Table.__name__ = "dict"


def watched(entries: dict[Any, Any], entry_marks: dict[Any, int]) -> Table:
    table = Table(entries)
    table.entry_marks = entry_marks
    return table
