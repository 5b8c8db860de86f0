"""Runs a Python adapter for Sweepgate. In sweepgate.yaml:

    parser:
      command: python3 -m sweepgate adapter.py

It speaks the protocol of docs/other-languages.md, and pins the clock, the zone, randomness and the network.
It has no dependencies, so that any environment can run it. It needs Python 3.9. Start reading at __main__.py.
"""

from .adapter import Build

__all__ = ["Build"]
