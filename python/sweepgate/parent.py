"""The protocol's transport: JSON lines on stdin and stdout."""

from __future__ import annotations

import collections
import itertools
import json
import os
import queue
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
        self._writing = threading.Lock()
        self._request_ids = itertools.count(1)
        self._answers: dict[int, queue.SimpleQueue[Message]] = collections.defaultdict(queue.SimpleQueue)
        self.work: queue.SimpleQueue[Message] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self._input:
            message = json.loads(line)
            (self._answers.pop(message["id"]) if message["type"] == "response" else self.work).put(message)
        os._exit(0)

    def send(self, message: Message) -> None:
        with self._writing:
            print(self._marker + json.dumps(message), file=self._output, flush=True)

    def ask(self, request: Message) -> Message:
        request_id = next(self._request_ids)
        answer = self._answers[request_id]
        self.send({"type": "request", "id": request_id, **request})
        return answer.get()
