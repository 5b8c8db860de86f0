"""Lets the supervisor end a program's sleep early, once the program has nothing else to do."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import sys
import time
from typing import Any

from .inputs import is_installed, is_tool

# A package polls with shorter sleeps than a second.
SHORTEST_CUT = {"own": 0.05, "package": 1}


def cut_sleeps(port: int) -> None:
    real_sleep, real_async_sleep = time.sleep, asyncio.sleep

    def ask(seconds: float) -> socket.socket | None:
        """The supervisor answers on this socket when the sleep may end."""
        caller = sys._getframe(2).f_code.co_filename
        if seconds < SHORTEST_CUT["package" if is_installed(caller) or is_tool(caller) else "own"]:
            return None
        line = socket.create_connection(("127.0.0.1", port), timeout=min(seconds, 1e6))
        line.sendall(
            f"GET /sleep?{round(min(seconds, 1e6) * 1000)} HTTP/1.1\r\nhost: sweepgate.invalid\r\n\r\n".encode()
        )
        return line

    def sleep(seconds: float) -> None:
        line = ask(seconds)
        if line is None:
            return real_sleep(seconds)
        with line, contextlib.suppress(socket.timeout):
            line.recv(1)

    async def async_sleep(delay: float, result: Any = None) -> Any:
        line = ask(delay)
        if line is None:
            return await real_async_sleep(delay, result)
        with line, contextlib.suppress(asyncio.TimeoutError):
            line.setblocking(False)
            await asyncio.wait_for(asyncio.get_running_loop().sock_recv(line, 1), delay)
        return result

    setattr(time, "sleep", sleep)
    setattr(asyncio, "sleep", async_sleep)
