"""One build, loaded in a pinned process."""

from __future__ import annotations

import gc
import marshal
import os
import sys
import threading
from typing import NoReturn

from .adapter import Build, Page, fault_of, parse_page, set_up
from .clock import Clock
from .counters import Counters
from .imports import Imports
from .inputs import Inputs
from .network import Network
from .parent import Message, Parent
from .randomness import seed_randomness


class Session:
    def __init__(self, parent: Parent, adapter_path: str, start: Message) -> None:
        root = start["root"]
        names = {os.path.normpath(os.path.join(root, name)): name for name in start["files"] if name.endswith(".py")}
        names.pop(adapter_path, None)
        self._parent = parent
        self._adapter_path = adapter_path
        self._counters = Counters(names) if start["instrument"] else None
        self._clock = Clock()
        self._network = Network(parent)
        self._inputs = Inputs(start["top"], set(names))
        self._build = Build(root, self._inputs, parent)
        Imports(self._inputs, self._counters)

    def serve(self, start: Message) -> NoReturn:
        """Sets the adapter up once. Each source is then parsed in a fork, which takes all that it did with it."""
        ready = self._answer(start)
        # A fork has none of its parent's other threads.
        resets = ready["resets"] = ready["type"] == "ready" and hasattr(os, "fork") and threading.active_count() == 1
        message = self._parent.exchange(ready)
        again = {"type": "ready", "clockReads": ready["clockReads"]}
        # A collection in a fork would touch every object of the set-up, and so have all their memory copied.
        gc.freeze()
        while resets:
            message = self._in_fork(message)
            # What the set-up read from the clock is right for its own instant alone.
            is_stale = any(ready["clockReads"].values()) and message["now"] != start["now"]
            message = self._parent.exchange({"type": "unsupported"} if is_stale else again)
        while True:
            message = self._parent.exchange(self._answer(message))

    def _in_fork(self, message: Message) -> Message:
        """Has a fork answer pages up to the next `reset`, which it hands back with the code that it compiled."""
        if message["type"] == "reset":
            return message
        reading, writing = os.pipe()
        with self._inputs.unwatched():
            fork = os.fork()
        if fork == 0:
            while message["type"] != "reset":
                message = self._parent.exchange(self._answer(message))
            with self._inputs.unwatched(), open(writing, "wb") as pipe:
                marshal.dump((message, self._counters.newly_compiled if self._counters else {}), pipe)
            sys.stdout.flush()
            os._exit(0)
        os.close(writing)
        return self._wait_for(fork, reading)

    def _wait_for(self, fork: int, reading: int) -> Message:
        with self._inputs.unwatched(), open(reading, "rb") as pipe:
            handed = pipe.read()
        code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        if not handed:
            # It crashed, or Sweepgate has gone. This process ends in the same way.
            if code < 0:
                os.kill(os.getpid(), -code)
            os._exit(code)
        reset: Message
        reset, compiled = marshal.loads(handed)
        if self._counters:
            self._counters.keep(compiled)
        return reset

    def _answer(self, message: Message) -> Message:
        self._clock.now_ms = message["now"]
        seed_randomness(message.get("seed", 0))
        staged = self._clock.stage(message["timezone"])
        page = Page(message) if message["type"] == "page" else None
        try:
            reply = parse_page(self._parse, page) if page else self._start()
        except Exception as error:
            reply = fault_of(error, self._build.root)
        reply["knowsTime"] = bool(page and "now" in vars(page))
        reply["tookPage"] = bool(page and vars(page).keys() & {"text", "bytes"})
        observed = self._inputs.take()
        if self._counters:
            reply["hits"] = self._counters.take_hits()
            observed.update(self._counters.take_observed())
        facts = {"staged": staged, "blocked": self._network.take_blocked(), "clockReads": self._clock.take()}
        return {**reply, **facts, "observed": observed}

    def _start(self) -> Message:
        self._parse = set_up(self._adapter_path, self._build)
        if self._counters:
            self._counters.end_set_up()
        pinned = ["clock", "zone", "randomness", "network"]
        return {"type": "ready", "pinned": pinned, "measures": [".py"], "reportsReads": True}
