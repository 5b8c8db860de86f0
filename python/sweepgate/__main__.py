"""Answers Sweepgate's messages one at a time."""

from __future__ import annotations

import os
import sys

from .encode import MAX_DEPTH
from .parent import Parent

USAGE = "Sweepgate runs this itself. In sweepgate.yaml, set parser.command to: python3 -m sweepgate adapter.py"


def main() -> None:
    if len(sys.argv) != 2 or "SWEEPGATE_REPLY" not in os.environ:
        sys.exit(USAGE)
    adapter_path = os.path.realpath(os.path.join(os.environ["SWEEPGATE_CONFIG_DIR"], sys.argv.pop()))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * MAX_DEPTH))
    parent = Parent()
    message = parent.receive()
    # A process either runs a build or reads code, and loads only what it needs for that.
    if message["type"] == "start":
        from .session import Session

        Session(parent, adapter_path, message).serve(message)
    from .code import describe

    while True:
        message = parent.exchange(describe(message))


if __name__ == "__main__":
    main()
