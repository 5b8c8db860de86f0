"""The hooks in a program's own processes. src/runner/program/hook-settings.ts writes what they read."""

from __future__ import annotations

import atexit
import json
import os
import re
import socket
import ssl
import sys
import threading
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .clock import Clock
from .counters import Counters
from .randomness import seed_randomness
from .sleeps import cut_sleeps

ANY_ADDRESS = "198.18.0.1"
FIRST_EPHEMERAL_PORT = 49152
REPORT_EVERY_SECONDS = 0.2
LOCAL = re.compile(r"localhost|127\.[\d.]+|0\.0\.0\.0|::1?|")


def install() -> None:
    with open(os.environ["SWEEPGATE_RUN"], encoding="utf-8") as file:
        settings = json.load(file)
    lead_to_gateway(settings["ports"]["program"], settings.get("foreignPorts"))
    trust_gateway(os.environ["SSL_CERT_FILE"])
    if "replay" not in settings:
        return
    clock = Clock()
    clock.now_ms = settings["replay"]["now"]
    seed_randomness(settings["replay"]["seed"])
    cut_sleeps(settings["ports"]["program"])
    paths = {os.path.normpath(os.path.join(settings["root"], name)): name for name in settings["files"]}
    counters = count_lines(
        {path: name for path, name in paths.items() if name.endswith(".py") and settings["instrument"]}
    )
    report_regularly(settings["reports"], clock, counters)


def lead_to_gateway(port: int, foreign_ports: list[int] | None) -> None:
    """For clients that heed no proxy, such as aiohttp. Each request tells the gateway where it was meant to go."""
    connect, connect_ex, look_up = socket.socket.connect, socket.socket.connect_ex, socket.getaddrinfo

    def target(client: socket.socket, address: Any) -> Any:
        if not isinstance(address, tuple) or client.type != socket.SOCK_STREAM:
            return address
        is_free = address[1] >= FIRST_EPHEMERAL_PORT if foreign_ports is None else address[1] not in foreign_ports
        if is_free and LOCAL.fullmatch(address[0]):
            return address
        return ("::ffff:127.0.0.1" if client.family == socket.AF_INET6 else "127.0.0.1", port)

    def any_address(host: Any, *values: Any, **options: Any) -> Any:
        name = host.decode() if isinstance(host, bytes) else host or ""
        return look_up(host if LOCAL.fullmatch(name) else ANY_ADDRESS, *values, **options)

    setattr(socket.socket, "connect", lambda client, address: connect(client, target(client, address)))
    setattr(socket.socket, "connect_ex", lambda client, address: connect_ex(client, target(client, address)))
    setattr(socket, "getaddrinfo", any_address)


def trust_gateway(authority: str) -> None:
    """Also for a client that names its own certificates, as with `cafile=certifi.where()`."""
    load = ssl.SSLContext.load_verify_locations
    setattr(ssl.SSLContext, "load_verify_locations", lambda context, *_, **__: load(context, authority))


def count_lines(names: dict[str, str]) -> Counters:
    counters = Counters(names)
    get_code = SourceFileLoader.get_code

    def counted(path: str) -> CodeType | None:
        if os.path.realpath(path) not in names:
            return None
        with open(path, "rb") as file:
            return counters.compile(os.path.realpath(path), file.read())

    def run_script(event: str, values: tuple[Any, ...]) -> None:
        """No loader reads the script that `python main.py` names. So it runs here, just before Python would run it."""
        code = counted(values[0]) if event == "cpython.run_file" else None
        if code:
            main = vars(sys.modules["__main__"])
            main["__file__"] = values[0]
            exec(code, main)
            sys.exit()

    setattr(SourceFileLoader, "get_code", lambda loader, name: counted(loader.path) or get_code(loader, name))
    sys.addaudithook(run_script)
    return counters


def report_regularly(path: str, clock: Clock, counters: Counters) -> None:
    """Not only at the exit, since the program may be ended from outside, and a pool's workers skip `atexit`."""
    last = ""

    def report() -> None:
        nonlocal last
        hits, points = counters.take_hits(), counters.take_points()
        line = json.dumps({"hits": hits, "points": points, "readsClock": clock.take()["all"] > 0})
        if line != last:
            with open(path, "ab", buffering=0) as file:
                file.write(f"{line}\n".encode())
        last = line

    def repeat() -> None:
        while not threading.Event().wait(REPORT_EVERY_SECONDS):
            report()

    def start() -> None:
        threading.Thread(target=repeat, daemon=True).start()

    def report_and_exit(code: int, real_exit: Any = os._exit) -> None:
        report()
        real_exit(code)

    start()
    os.register_at_fork(after_in_child=start)
    atexit.register(report)
    setattr(os, "_exit", report_and_exit)
