"""Loads the user's adapter, and calls it on a page."""

from __future__ import annotations

import collections.abc as abc
import datetime
import functools
import importlib
import importlib.util
import os
import pathlib
import sys
import traceback
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable

from .encode import MAX_RECORDS, Encoder, InvalidOutput, as_rows, fields_of, types_in
from .inputs import Inputs, is_tool

if TYPE_CHECKING:
    from .parent import Message, Parent


class Build:
    """What an adapter's `setup` is given."""

    unsupported = object()

    def __init__(self, root: str, inputs: Inputs, parent: Parent) -> None:
        self.root = pathlib.Path(root)
        self._inputs = inputs
        self._parent = parent

    def has(self, path: str) -> bool:
        return (self.root / path).exists()

    def import_module(self, name: str) -> ModuleType:
        return importlib.import_module(name)


class Page:
    """What an adapter's function is given."""

    def __init__(self, message: Message) -> None:
        self._message = message
        self.url: str = message["url"]
        self.status: int = message["status"]
        self.headers: dict[str, str] = message["headers"]
        self.source: str = message["source"]
        self.params: dict[str, Any] = message["params"]
        self._now_ms: int = message["now"]
        self._requests: list[Any] = []

    @functools.cached_property
    def text(self) -> str:
        return str(self._message["text"]) if "text" in self._message else self.bytes.decode("utf-8-sig")

    @functools.cached_property
    def bytes(self) -> bytes:
        return bytes(self._message["bytes"])

    @functools.cached_property
    def now(self) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(self._now_ms / 1000, datetime.timezone.utc).astimezone()

    def note_request(self, request: object) -> None:
        """Has a request compared. It never counts as a record."""
        self._requests.append(Encoder().encode(described(request) if is_request(request) else request))


def is_request(value: object) -> bool:
    scrapy = sys.modules.get("scrapy")
    return isinstance(value, getattr(scrapy, "Request", ()))


def real_callback(request: Any) -> Any:
    """The function that reads the response. A CrawlSpider's own only passes it on to a rule's, which may be None."""
    rules = getattr(getattr(request.callback, "__self__", None), "_rules", None)
    callback = rules[request.meta["rule"]].callback if rules and "rule" in request.meta else request.callback
    return getattr(callback, "func", callback)


def described(request: Any) -> dict[str, Any]:
    """What tells one Scrapy Request from another, and is the same in every process."""
    callback = real_callback(request)
    return {
        "url": request.url,
        "method": request.method,
        "body": request.body.decode(errors="backslashreplace"),
        "callback": "parse" if callback is None else getattr(callback, "__name__", type(callback).__name__),
    }


def awaited(result: Any) -> Any:
    """Runs a coroutine, or an async generator, to its end."""
    if not isinstance(result, (abc.Awaitable, abc.AsyncIterable)):
        return result
    import asyncio

    async def finish(value: Any) -> Any:
        value = await value if isinstance(value, abc.Awaitable) else value
        if not isinstance(value, abc.AsyncIterable):
            return value
        records = []
        async for record in value:
            records.append(record)
            if len(records) > MAX_RECORDS:
                break
        return records

    return asyncio.run(finish(result))


def set_up(adapter_path: str, build: Build) -> Callable[[Page], Any]:
    """Imports the adapter, hands it the build, and returns its function for pages."""
    sys.path[:0] = [str(folder) for folder in (build.root, build.root / "src") if folder.is_dir()]
    spec = importlib.util.spec_from_file_location("sweepgate_adapter", adapter_path)
    if not spec or not spec.loader:
        raise TypeError(f"The adapter's name must end in .py, and it is {os.path.basename(adapter_path)}")
    adapter = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # The adapter's folder may be the user's working tree, so it serves only the adapter's own imports.
    sys.path.append(os.path.dirname(adapter_path))
    place = len(sys.path) - 1
    spec.loader.exec_module(adapter)
    # The build's root may be the same folder, and must stay.
    sys.path[place:] = [folder for folder in sys.path[place:] if folder != os.path.dirname(adapter_path)]
    parse: Callable[[Page], Any] | None = awaited(adapter.setup(build)) if hasattr(adapter, "setup") else None
    if not callable(parse):
        raise TypeError(
            f"{os.path.basename(adapter_path)} must define setup(build), which returns a function of a page"
        )
    return parse


def parse_page(parse: Callable[[Page], Any], page: Page) -> Message:
    result = as_rows(awaited(parse(page)))
    if result is Build.unsupported:
        return {"type": "unsupported"}
    is_lone = isinstance(result, (str, bytes)) or fields_of(result) is not None or not isinstance(result, abc.Iterable)
    encoder = Encoder()
    records: list[Any] = []
    for count, value in enumerate([] if result is None else [result] if is_lone else result):
        if count == MAX_RECORDS:
            raise InvalidOutput(f"The output is larger than the limit of {MAX_RECORDS:,} records.")
        if is_request(value):
            page.note_request(value)
        else:
            records.append(encoder.encode(value))
    reply: Message = {"type": "records", "records": records}
    # An empty list is compared too, so a spider that stops making a Request shows.
    if page._requests or "scrapy" in sys.modules:
        reply["request"] = page._requests
    if is_lone and records:
        reply["lone"] = True
    if encoder.lost_a_type:
        reply["types"] = [types_in(record) for record in records]
    return reply


def fault_of(error: Exception, root: pathlib.Path) -> Message:
    if isinstance(error, InvalidOutput):
        return {"type": "error", "invalid": True, "message": str(error)}
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
    own_frames = [(path, line) for path, line in reversed(frames) if line and not is_tool(path)]
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        message += way_to_install(root)
    return {"type": "error", "message": message, "frames": own_frames}


def way_to_install(root: pathlib.Path) -> str:
    if root in pathlib.Path(sys.prefix).parents:
        return ". If it is a package, add it to the lockfile or requirements.txt, which this build's .venv follows."
    return f". If it is a package, install it for this Python: {sys.executable} -m pip install PACKAGE"
