"""Pins the process, then answers Sweepgate's messages one at a time."""

import os
import random
import sys

from .adapter import Build, fault_of, parse_page, set_up
from .clock import Clock
from .encode import MAX_DEPTH
from .inputs import Inputs
from .network import Network
from .parent import Parent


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
