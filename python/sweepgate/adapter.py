"""Loads the user's adapter, and calls it on a page."""

import base64
import collections.abc as abc
import datetime
import importlib
import importlib.util
import itertools
import os
import pathlib
import sys
import traceback
import types

from .encode import MAX_RECORDS, Encoder, InvalidOutput, as_rows, fields_of
from .inputs import is_tool


class Build:
    """What an adapter's `setup` is given."""

    unsupported = object()

    def __init__(self, root, inputs):
        self.root = pathlib.Path(root)
        self._inputs = inputs

    def has(self, path):
        return (self.root / path).exists()

    def import_module(self, name):
        module = importlib.import_module(name)
        if getattr(module, "__file__", None) and not is_tool(module.__file__):
            self._inputs.note("imports", (str(self.root), os.path.realpath(module.__file__)))
        return module


def awaited(result):
    """Runs a coroutine, or an async generator, to its end."""
    if not isinstance(result, (abc.Awaitable, abc.AsyncIterable)):
        return result
    import asyncio

    async def finish(value):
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


def set_up(adapter_path, build):
    """Imports the adapter, hands it the build, and returns its function for pages."""
    sys.path[:0] = [str(folder) for folder in (build.root, build.root / "src") if folder.is_dir()]
    spec = importlib.util.spec_from_file_location("sweepgate_adapter", adapter_path)
    adapter = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # The adapter's folder may be the user's working tree, so it serves only the adapter's own imports.
    sys.path.append(os.path.dirname(adapter_path))
    spec.loader.exec_module(adapter)
    sys.path.remove(os.path.dirname(adapter_path))
    parse = awaited(adapter.setup(build)) if hasattr(adapter, "setup") else None
    if not callable(parse):
        raise TypeError(f"{os.path.basename(adapter_path)} must define setup(build), which returns a function of a page")
    return parse


def parse_page(parse, message):
    page = types.SimpleNamespace(
        **{name: message[name] for name in ("text", "url", "status", "headers", "source", "params")},
        bytes=base64.b64decode(message["bytes"]),
        now=datetime.datetime.fromtimestamp(message["now"] / 1000, datetime.timezone.utc).astimezone(),
    )
    result = as_rows(awaited(parse(page)))
    if result is Build.unsupported:
        return {"type": "unsupported"}
    encoder = Encoder()
    if result is None:
        return {"type": "records", "records": []}
    if isinstance(result, (str, bytes)) or fields_of(result) is not None or not isinstance(result, abc.Iterable):
        return {"type": "records", "records": [encoder.encode(result)], "lone": True}
    records = [encoder.encode(record) for record in itertools.islice(result, MAX_RECORDS + 1)]
    if len(records) > MAX_RECORDS:
        raise InvalidOutput(f"The output is larger than the limit of {MAX_RECORDS:,} records.")
    return {"type": "records", "records": records}


def fault_of(error):
    if isinstance(error, InvalidOutput):
        return {"type": "error", "invalid": True, "message": str(error)}
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    own_frames = [(path, line) for path, line in reversed(frames) if line and not is_tool(path)]
    return {"type": "error", "message": f"{type(error).__name__}: {error}", "frames": own_frames}
