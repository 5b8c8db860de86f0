"""One build, loaded in a pinned process."""

from __future__ import annotations

import os
import random

from .adapter import Build, Page, fault_of, parse_page, set_up
from .clock import Clock
from .code.state import may_keep_state
from .counters import Counters
from .imports import Imports
from .inputs import Inputs
from .network import Network
from .parent import Message, Parent


class Session:
    def __init__(self, parent: Parent, adapter_path: str, start: Message) -> None:
        root = start["root"]
        names = {os.path.normpath(os.path.join(root, name)): name for name in start["files"] if name.endswith(".py")}
        names.pop(adapter_path, None)
        self._adapter_path = adapter_path
        self._counters = Counters(names) if start["instrument"] else None
        self._clock = Clock(names)
        self._network = Network(parent)
        self._inputs = Inputs(start["top"], set(names), adapter_path)
        self._build = Build(root, self._inputs, parent)
        Imports(self._inputs, self._counters)

    def answer(self, message: Message) -> Message:
        self._clock.now_ms = message["now"]
        random.seed(message.get("seed", 0))
        staged = self._clock.stage(message["timezone"])
        page = Page(message) if message["type"] == "page" else None
        try:
            reply = parse_page(self._parse, page) if page else self._start()
        except Exception as error:
            reply = fault_of(error, self._build.root)
        reply["knowsTime"] = self._clock.was_read_at_import or bool(page and "now" in vars(page))
        observed = self._inputs.take()
        if self._counters:
            reply["hits"] = self._counters.take_hits()
            observed.update(self._counters.take_observed())
        facts = {"staged": staged, "blocked": self._network.take_blocked(), **self._clock.take()}
        return {**reply, **facts, "observed": observed}

    def _start(self) -> Message:
        self._parse = set_up(self._adapter_path, self._build)
        if self._counters:
            self._counters.end_set_up()
        with self._inputs.unwatched():
            is_stateless = not may_keep_state(self._adapter_path)
        pinned = ["clock", "zone", "randomness", "network"]
        return {"type": "ready", "pinned": pinned, "measures": [".py"], "stateless": is_stateless}
