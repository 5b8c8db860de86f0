"""Runs a Python adapter for Sweepgate. In sweepgate.yaml:

    parser:
      command: python3 -m sweepgate adapter.py

It speaks the protocol of docs/other-languages.md, and pins the clock, the zone, randomness and the network.
This is one file with no dependencies, so that any environment can run it. It needs Python 3.9.
"""

import base64
import collections
import collections.abc as abc
import datetime
import decimal
import enum
import gc
import importlib
import importlib.util
import itertools
import json
import math
import os
import pathlib
import queue
import random
import socket
import ssl
import sys
import sysconfig
import threading
import time
import traceback
import types
import uuid
import zoneinfo

MAX_DEPTH, MAX_RECORDS, MAX_VALUES, MAX_MEGABYTES = 200, 1_000_000, 5_000_000, 64
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep


def is_tool(path):
    """This file and Python's own: no part of a parser."""
    is_standard = path.startswith(STANDARD_LIBRARY) and "-packages" not in path
    return is_standard or path.startswith("<") or path == __file__


class Parent:
    """The line to Sweepgate. It takes over stdin and stdout, so that the parser's prints go to stderr."""

    def __init__(self):
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._marker = os.environ.pop("SWEEPGATE_REPLY")
        self._writing = threading.Lock()
        self._request_ids = itertools.count(1)
        self._answers = collections.defaultdict(queue.SimpleQueue)
        self.work = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self._input:
            message = json.loads(line)
            (self._answers[message["id"]] if message["type"] == "response" else self.work).put(message)
        os._exit(0)

    def send(self, message):
        with self._writing:
            print(self._marker + json.dumps(message), file=self._output, flush=True)

    def ask(self, request):
        request_id = next(self._request_ids)
        answer = self._answers[request_id]
        self.send({"type": "request", "id": request_id, **request})
        return answer.get()


class Clock:
    """Freezes `time` and `datetime`, and counts the reads by call stack. Sleeps and timeouts stay real."""

    # These read the time for ends of their own.
    BYSTANDERS = ("logging", "_strptime", "http.", "urllib3.")

    def __init__(self):
        self.now_ms = 0
        self.reads = collections.Counter()
        time.time = self._read
        time.time_ns = lambda: round(self._read() * 1000) * 1_000_000
        localtime, gmtime, ctime, asctime, strftime = (
            time.localtime, time.gmtime, time.ctime, time.asctime, time.strftime,
        )
        time.localtime = lambda seconds=None: localtime(self._or_now(seconds))
        time.gmtime = lambda seconds=None: gmtime(self._or_now(seconds))
        time.ctime = lambda seconds=None: ctime(self._or_now(seconds))
        time.asctime = lambda when=None: asctime(when or time.localtime())
        time.strftime = lambda format, when=None: strftime(format, when or time.localtime())
        utc = datetime.timezone.utc
        self._replace(datetime.date, "today", lambda cls: cls.fromtimestamp(self._read()))
        self._replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(self._read(), tz))
        self._replace(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))

    @staticmethod
    def _replace(cls, name, function):
        # Changing the built-in class itself, unlike swapping in a subclass, leaves isinstance, repr and pickle alone.
        attributes = gc.get_referents(vars(cls))[0]
        attributes[f"_real_{name}"] = attributes[name]
        attributes[name] = classmethod(function)
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def _or_now(self, seconds):
        return self._read() if seconds is None else seconds

    def _read(self):
        stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_globals is not globals())
        frames = list(itertools.islice(stack, 12))
        caller = frames[0].f_globals.get("__name__", "") if frames else "runpy"
        if not caller.startswith((*self.BYSTANDERS, "runpy")):
            self.reads[str(hash(tuple((frame.f_code, frame.f_lasti) for frame in frames)))] += 1
        return self.now_ms / 1000

    def stage(self, expected_zone):
        """The clock and zone that a parser finds. Without the system's zone files, Python falls back to UTC."""
        now = datetime.datetime.now(datetime.timezone.utc).astimezone()
        try:
            is_in_zone = now.utcoffset() == now.astimezone(zoneinfo.ZoneInfo(expected_zone)).utcoffset()
        except zoneinfo.ZoneInfoNotFoundError:
            is_in_zone = False
        return {"now": round(now.timestamp() * 1000), "timezone": expected_zone if is_in_zone else now.tzname()}


class Network:
    """Leads every connection to a stand-in server on loopback, which has Sweepgate answer. No name is looked up."""

    def __init__(self, parent):
        self._parent = parent
        self._port = None
        self._starting = threading.Lock()
        self._targets = {}  # By the client's own port.
        self._carried_request = {}
        self._real_connect = socket.socket.connect
        socket.socket.connect = lambda client, address: self._connect(client, address)
        socket.socket.connect_ex = lambda client, address: self._connect(client, address) or 0
        socket.socket.sendto = lambda *_: self._block("udp:")
        socket.gethostbyname = socket.gethostbyname_ex = socket.gethostbyaddr = lambda host: self._block(f"dns:{host}")
        socket.getaddrinfo = lambda host, port, *_, **__: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (host, port))]
        # A plain socket passes for a TLS one, so that replay needs no certificates.
        ssl.SSLContext.wrap_socket = lambda _, sock, *__, **___: self._mark_secure(sock)
        socket.socket.getpeercert = lambda client, *_, **__: {"subjectAltName": [("DNS", self._target(client).host)]}
        socket.socket.selected_alpn_protocol = lambda _: None
        socket.socket.version = lambda _: "TLSv1.3"

    def take_blocked(self):
        """What was connected to since the last call, and never sent an HTTP request."""
        taken, self._carried_request = self._carried_request, {}
        return [url for url, carried in taken.items() if not carried]

    def _block(self, url):
        self._carried_request[url] = False
        raise ConnectionRefusedError(f"Sweepgate: the network is closed, so {url} cannot be reached")

    def _target(self, client):
        return self._targets[client.getsockname()[1]]

    def _mark_secure(self, client):
        if client.getsockname()[1] in self._targets:
            self._target(client).scheme = "https"
        return client

    def _connect(self, client, address):
        if sys._getframe(2).f_code.co_name.endswith("socketpair"):  # How Windows makes asyncio's own pipe.
            return self._real_connect(client, address)
        if not isinstance(address, tuple):
            self._block(f"unix:{address}")
        url = f"tcp://{address[0]}:{address[1]}"
        if client.family != socket.AF_INET or client.type != socket.SOCK_STREAM:
            self._block(url)
        self._carried_request.setdefault(url, False)
        with self._starting:
            self._port = self._port or self._listen()
        if client.getsockname()[1] == 0:
            client.bind(("127.0.0.1", 0))
        self._targets[client.getsockname()[1]] = types.SimpleNamespace(url=url, host=address[0], scheme="http")
        return self._real_connect(client, ("127.0.0.1", self._port))

    def _listen(self):
        import http.server
        import socketserver

        network = self

        class Handler(http.server.BaseHTTPRequestHandler):
            timeout = 2  # A client of a protocol in which the server speaks first would wait for ever.

            def do_GET(self):
                network._serve(self)

            do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

            def log_message(self, *_):
                pass

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_address[1]

    def _serve(self, handler):
        target = self._targets[handler.client_address[1]]
        headers = {name.lower(): value for name, value in handler.headers.items()}
        if "transfer-encoding" in headers:
            return  # A streamed body is not replayed, and so is reported as blocked.
        self._carried_request[target.url] = True
        body = handler.rfile.read(int(headers.get("content-length", 0)))
        origin = f"{target.scheme}://{headers.get('host', target.host)}"
        url = origin + handler.path if handler.path.startswith("/") else handler.path
        request = {"method": handler.command, "url": url, "headers": headers, "body": base64.b64encode(body).decode()}
        answer = self._parent.ask(request)
        if "error" in answer:
            return
        content = base64.b64decode(answer["body"])
        handler.send_response_only(answer["status"])
        for name, value in {**answer["headers"], "content-length": str(len(content))}.items():
            handler.send_header(name, value.encode().decode("latin-1"))
        handler.end_headers()
        handler.wfile.write(content)


class Inputs:
    """Notes the modules, files and variables that the parser uses, since its outcomes hold only while they do."""

    # These look through every folder on sys.path. What they find shows in sys.modules.
    MODULE_FINDERS = ("importlib._boot", "_frozen_importlib", "importlib.metadata")

    def __init__(self):
        self._seen = set()
        self._new = {"imports": [], "files": [os.path.realpath(sys.executable)], "variables": []}
        self._module_count = 0
        sys.addaudithook(self._audit)
        environ = type(os.environ)
        get_variable, stat = environ.__getitem__, os.stat

        def noted_get(variables, name):
            if name not in ("TZ", "LC_ALL"):
                self.note("variables", os.fsdecode(name))
            return get_variable(variables, name)

        def noted_stat(path, *values, **options):
            self._note_path(path)
            return stat(path, *values, **options)

        environ.__getitem__, os.stat = noted_get, noted_stat

    def note(self, kind, item):
        if (kind, item) not in self._seen:
            self._seen.add((kind, item))
            self._new[kind].append(item)

    def _note_path(self, path, suffix=""):
        if isinstance(path, (str, bytes, os.PathLike)) and not is_tool(path := os.path.abspath(os.fsdecode(path))):
            self.note("files", path + suffix)

    def _audit(self, event, values):
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        if sys._getframe(1).f_globals.get("__name__", "").startswith(self.MODULE_FINDERS):
            return
        if event != "open":
            self._note_path(values[0] or ".", "/")
        elif not values[2] & os.O_WRONLY:
            self._note_path(values[0])

    def take(self):
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            for module in list(sys.modules.values()):
                path = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(path, str) and not is_tool(path):
                    self.note("imports", (None, os.path.realpath(path)))
        taken, self._new = self._new, {kind: [] for kind in self._new}
        return taken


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
            items = [self.encode(item) for item in value]
            # A Beautiful Soup tag yields only its children. Its text has the rest.
            has_own_text = type(value).__str__ is not object.__str__
            return tagged(type(value).__name__, [self._count(str(value)), items]) if has_own_text else items
        if isinstance(value, abc.Awaitable):
            raise InvalidOutput("The output holds a coroutine. Await it.")
        if isinstance(value, decimal.Decimal) or not getattr(value, "__dict__", None):
            return tagged(type(value).__name__, self._count(str(value)))
        return self.encode(vars(value))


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
    result = awaited(parse(page))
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


def main():
    if len(sys.argv) != 2 or "SWEEPGATE_REPLY" not in os.environ:
        sys.exit("Sweepgate runs this itself. In sweepgate.yaml, set parser.command to: python3 -m sweepgate adapter.py")
    adapter_path = os.path.realpath(os.path.join(os.environ["SWEEPGATE_CONFIG_DIR"], sys.argv.pop()))
    parent = Parent()
    clock, network, inputs = Clock(), Network(parent), Inputs()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * MAX_DEPTH))
    while True:
        message = parent.work.get()
        clock.now_ms = message["now"]
        random.seed(message.get("seed", 0))
        staged = clock.stage(message["timezone"])
        try:
            if message["type"] == "start":
                parse = set_up(adapter_path, Build(message["root"], inputs))
                reply = {"type": "ready", "pinned": ["clock", "zone", "randomness", "network"]}
            else:
                reply = parse_page(parse, message)
        except Exception as error:
            reply = fault_of(error)
        facts = {"staged": staged, "clockReads": clock.reads, "observed": inputs.take(), "blocked": network.take_blocked()}
        parent.send({**reply, **facts})
        clock.reads.clear()


if __name__ == "__main__":
    main()
