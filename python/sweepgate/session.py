"""One build, loaded in a pinned process."""

from __future__ import annotations

import os
import random

from .adapter import Build, fault_of, parse_page, set_up
from .clock import Clock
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
        self._clock = Clock()
        self._network = Network(parent)
        self._inputs = Inputs(start["top"], set(names), adapter_path)
        self._build = Build(root, self._inputs, parent)
        Imports(self._inputs, self._counters)

    def answer(self, message: Message) -> Message:
        self._clock.now_ms = message["now"]
        random.seed(message.get("seed", 0))
        staged = self._clock.stage(message["timezone"])
        try:
            reply = self._start() if message["type"] == "start" else parse_page(self._parse, message)
        except Exception as error:
            reply = fault_of(error, self._build.root)
        observed = self._inputs.take()
        if self._counters:
            reply["hits"] = self._counters.take_hits()
            observed.update(self._counters.take_observed())
        facts = {"staged": staged, "clockReads": self._clock.take_reads(), "blocked": self._network.take_blocked()}
        return {**reply, **facts, "observed": observed}

    def _start(self) -> Message:
        self._parse = set_up(self._adapter_path, self._build)
        if self._counters:
            self._counters.end_set_up()
        return {"type": "ready", "pinned": ["clock", "zone", "randomness", "network"], "measures": [".py"]}
