"""Reads Python source for Sweepgate's proofs. Nothing here runs it."""

from __future__ import annotations

import base64
from typing import Any


def describe(message: dict[str, Any]) -> dict[str, Any]:
    """Answers a `tree` message."""
    from .source import Source
    from .tree import tree_of

    path, content = message["path"], base64.b64decode(message["bytes"])
    try:
        source = Source(content, path)
        # Some faults, such as a `return` outside a function, get past the parser.
        compile(source.tree, path, "exec", dont_inherit=True)
        return {"type": "tree", "statements": tree_of(source)}
    except (SyntaxError, ValueError) as error:
        return {"type": "error", "message": f"{type(error).__name__}: {error}"}
    except (RecursionError, MemoryError):
        return {"type": "unsupported"}
