"""A parser's values as JSON, with nothing lost that a comparison should see."""

import base64
import collections.abc as abc
import datetime
import decimal
import enum
import json
import math
import pathlib
import uuid

MAX_DEPTH = 200
MAX_RECORDS = 1_000_000
MAX_VALUES = 5_000_000
MAX_MEGABYTES = 64


class InvalidOutput(Exception):
    """The parser returned something that cannot be compared."""


class Encoder:
    """Turns one page's values into JSON, tagging what JSON would lose, within the limits for a page."""

    def __init__(self):
        self._values = self._characters = 0
        self._parents = set()

    def encode(self, value):
        self._values += 1
        if self._values > MAX_VALUES:
            raise InvalidOutput(f"The output is larger than the limit of {MAX_VALUES:,} values.")
        if isinstance(value, enum.Enum):
            return self.encode(value.value)
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else tagged("Number", json.dumps(value))
        if isinstance(value, (str, uuid.UUID, pathlib.PurePath)):
            return self._count(str(value))
        if isinstance(value, (datetime.date, datetime.time)):
            return value.isoformat()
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

    def _count(self, text):
        self._characters += len(text)
        if self._characters > MAX_MEGABYTES * 1024 * 1024:
            raise InvalidOutput(f"The output is larger than the limit of {MAX_MEGABYTES} MB.")
        return text

    def _encode_container(self, value):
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

    def _encode_iterable(self, value):
        """An object of the parser's own, or a node of a page, holds more than it yields."""
        kind = type(value)
        items = [self.encode(item) for item in value]
        if kind.__str__ is not object.__str__:  # A Beautiful Soup tag's text is its markup.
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


def as_rows(value):
    """A pandas DataFrame as a list of dicts, since it yields only its columns' names. Anything else as it is."""
    if not all(hasattr(type(value), name) for name in ("columns", "reset_index", "to_dict")):
        return value
    index_is_a_field = any(name and name not in value.columns for name in value.index.names)
    return value.reset_index(drop=not index_is_a_field).to_dict("records")


def tagged(kind, value):
    return {"$type": kind, "value": value}


def escaped(name):
    return f"${name}" if name.startswith("$") and name.lstrip("$") == "type" else name


def fields_of(value):
    """A dict, a Scrapy item, a dataclass, a named tuple or a Pydantic model as a mapping. Otherwise None."""
    kind = type(value)
    if isinstance(value, abc.Mapping):
        return value
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    method = getattr(kind, "_asdict", None) or getattr(kind, "model_dump", None)
    return method(value) if method else None
