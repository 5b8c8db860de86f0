"""A parser's values as JSON, with nothing lost that a comparison should see."""

from __future__ import annotations

import base64
import collections.abc as abc
import datetime
import decimal
import enum
import json
import math
import pathlib
import uuid
from typing import Any

MAX_DEPTH = 200
MAX_RECORDS = 1_000_000
MAX_VALUES = 5_000_000
MAX_MEGABYTES = 64


class InvalidOutput(Exception):
    """The parser returned something that cannot be compared."""


class Typed:
    """Marks text or a number that stands for a value of another type, such as a datetime."""

    type_name: str


class TypedText(Typed, str):
    pass


class TypedInteger(Typed, int):
    pass


class Encoder:
    """Turns one page's values into JSON, tagging what JSON would lose, within the limits for a page."""

    def __init__(self) -> None:
        self.lost_a_type = False
        self._values = self._characters = 0
        self._parents: set[int] = set()

    def encode(self, value: Any) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise InvalidOutput(f"The output is larger than the limit of {MAX_VALUES:,} values.")
        if isinstance(value, enum.Enum):
            return self._typed(self.encode(value.value), type(value).__name__)
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, float):
            self.lost_a_type |= value.is_integer()
            return value if math.isfinite(value) else tagged("Number", json.dumps(value))
        if isinstance(value, str):
            return self._count(str(value))
        if isinstance(value, (uuid.UUID, pathlib.PurePath)):
            return self._typed(self._count(str(value)), "UUID" if isinstance(value, uuid.UUID) else "Path")
        for kind in (datetime.datetime, datetime.date, datetime.time):
            if isinstance(value, kind):
                return self._typed(getattr(value, "isoformat")(), kind.__name__)
        if isinstance(value, (bytes, bytearray)):
            return tagged("Bytes", self._count(base64.b64encode(value).decode()))
        if id(value) in self._parents:
            raise InvalidOutput("The output is cyclic.")
        if len(self._parents) >= MAX_DEPTH:
            raise InvalidOutput(f"The output is nested deeper than the limit of {MAX_DEPTH} levels.")
        self._parents.add(id(value))
        encoded = self._encode_container(value)
        self._parents.remove(id(value))
        return encoded

    def _typed(self, plain: Any, type_name: str) -> Any:
        if type(plain) not in (str, int):
            return plain
        typed = TypedText(plain) if isinstance(plain, str) else TypedInteger(plain)
        typed.type_name = type_name
        self.lost_a_type = True
        return typed

    def _count(self, text: str) -> str:
        self._characters += len(text)
        if self._characters > MAX_MEGABYTES * 1024 * 1024:
            raise InvalidOutput(f"The output is larger than the limit of {MAX_MEGABYTES} MB.")
        return text

    def _encode_container(self, value: Any) -> Any:
        fields = fields_of(value)
        if fields is not None and all(isinstance(name, str) for name in fields):
            return {self._count(escaped(name)): self.encode(field) for name, field in fields.items()}
        if fields is not None:
            return tagged("Map", [[self.encode(key), self.encode(field)] for key, field in fields.items()])
        if isinstance(value, abc.Set):
            return tagged("Set", sorted(map(self.encode, value), key=json.dumps))
        if isinstance(value, abc.Iterable):
            return self._encode_iterable(as_rows(value))
        if isinstance(value, abc.Awaitable):
            raise InvalidOutput("The output holds a coroutine. Await it.")
        if isinstance(value, decimal.Decimal) or not getattr(value, "__dict__", None):
            return tagged(type(value).__name__, self._count(str(value)))
        return self.encode(vars(value))

    def _encode_iterable(self, value: Any) -> Any:
        """An object of the parser's own, or a node of a page, holds more than it yields."""
        kind = type(value)
        items = [self.encode(item) for item in value]
        if getattr(kind, "__str__") is not object.__str__:  # A Beautiful Soup tag's text is its markup.
            return tagged(kind.__name__, [self._count(str(value)), items])
        if isinstance(value, (abc.Sequence, abc.Iterator, abc.ValuesView)):
            return items
        if getattr(value, "__dict__", None):
            # Its private attributes are where it keeps the items, with caches that differ between processes.
            public = {name: field for name, field in vars(value).items() if not name.startswith("_")}
            return tagged(kind.__name__, [self.encode(public), items]) if public else items
        raise InvalidOutput(
            f"The output holds an object of the type {kind.__name__}, whose content cannot be read. "
            "Turn it into text, a list or a dict in the adapter."
        )


def types_in(encoded: Any) -> Any:
    """The types that JSON does not show, in the places of their values: {"start": "datetime"}. None for none."""
    if isinstance(encoded, Typed):
        return encoded.type_name
    if isinstance(encoded, float):
        return "float" if encoded.is_integer() else None
    if not isinstance(encoded, (dict, list)):
        return None
    parts = encoded.items() if isinstance(encoded, dict) else enumerate(encoded)
    return {str(key): types for key, part in parts if (types := types_in(part))} or None


def as_rows(value: Any) -> Any:
    """A pandas DataFrame as a list of dicts, since it yields only its columns' names. Anything else as it is."""
    if not all(hasattr(type(value), name) for name in ("columns", "reset_index", "to_dict")):
        return value
    index_is_a_field = any(name and name not in value.columns for name in value.index.names)
    return value.reset_index(drop=not index_is_a_field).to_dict("records")


def tagged(kind: str, value: Any) -> dict[str, Any]:
    return {"$type": kind, "value": value}


def escaped(name: str) -> str:
    return f"${name}" if name.startswith("$") and name.lstrip("$") == "type" else name


def fields_of(value: Any) -> abc.Mapping[Any, Any] | None:
    """A dict, Scrapy item, dataclass, attrs class, named tuple or Pydantic model as a mapping. Otherwise None."""
    kind = type(value)
    if isinstance(value, abc.Mapping):
        return value
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(kind, "__attrs_attrs__"):
        return {field.name: getattr(value, field.name) for field in kind.__attrs_attrs__}
    method = getattr(kind, "_asdict", None) or getattr(kind, "model_dump", None)
    return method(value) if method else None
