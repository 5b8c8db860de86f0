"""Seeded randomness."""

from __future__ import annotations

import os
import random


def seed_randomness(seed: int) -> None:
    """`uuid4` and `secrets` get a stream of their own, so that one more draw for a pause does not change every id."""
    random.seed(seed)
    draw = random.Random(seed + 1).randbytes
    setattr(os, "urandom", draw)
    setattr(random, "_urandom", draw)
