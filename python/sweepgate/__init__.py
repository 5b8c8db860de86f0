"""Runs a Python adapter for Sweepgate. In sweepgate.yaml:

    parser:
      command: python3 -m sweepgate adapter.py

It speaks the protocol of docs/reference/protocol.md, and pins the clock, the zone, randomness and the network.
It has no dependencies, so that any environment can run it. Start reading at __main__.py.
"""

import sys

# Any Python must be able to read this file this far.
if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("Sweepgate needs Python 3.9 or later, and " + sys.executable + " is " + sys.version.split()[0] + ".")

# Sweepgate turns bytecode off for the user's folders. This package is loaded for every process, so it keeps its own.
sys.dont_write_bytecode = False

from .adapter import Build, Page  # noqa: E402

__all__ = ["Build", "Page"]
