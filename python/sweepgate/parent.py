"""The protocol's transport: JSON lines on stdin and stdout."""

from __future__ import annotations

import base64
import json
import os
import threading
from typing import Any

Message = dict[str, Any]


class Parent:
    """The line to Sweepgate. It takes over stdin and stdout, so that the parser's prints go to stderr."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._marker = os.environ.pop("SWEEPGATE_REPLY")
        self._asking = threading.Lock()

    def receive(self) -> Message:
        """Sweepgate sends one message at a time, so nothing is left in the buffer for a fork to read twice."""
        message: Message = json.loads(self._input.readline() or os._exit(0))
        if message["type"] == "page":
            # A page's bytes follow its line, unless the command does not show that it is this module.
            in_line = message.get("bytes")
            message["bytes"] = self._input.read(message["size"]) if in_line is None else base64.b64decode(in_line)
        return message

    def send(self, message: Message) -> None:
        self._output.write(f"{self._marker}{json.dumps(message)}\n")
        self._output.flush()

    def exchange(self, message: Message) -> Message:
        """Sends a reply or a request, and waits for what comes back."""
        with self._asking:
            self.send(message)
            return self.receive()

    def ask(self, request: Message) -> Message:
        return self.exchange({"type": "request", "id": 1, **request})
