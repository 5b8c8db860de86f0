"""The frozen clock."""

from __future__ import annotations

import collections
import datetime
import gc
import itertools
import sys
import time
import zoneinfo
from typing import Any, Callable

from .inputs import frames_up


class Clock:
    """Freezes `time` and `datetime`, and counts the reads by call stack. Sleeps and timeouts stay real."""

    # These read the time for ends of their own.
    BYSTANDERS = ("logging", "_strptime", "http.", "urllib3.", "requests.sessions", "scrapy.", "twisted.", "runpy")

    def __init__(self) -> None:
        self.now_ms = 0
        self._reads: collections.Counter[str] = collections.Counter()
        localtime, gmtime, ctime = time.localtime, time.gmtime, time.ctime
        asctime, strftime = time.asctime, time.strftime
        vars(time).update(
            time=self._read,
            time_ns=lambda: round(self._read() * 1000) * 1_000_000,
            localtime=lambda seconds=None: localtime(self._or_now(seconds)),
            gmtime=lambda seconds=None: gmtime(self._or_now(seconds)),
            ctime=lambda seconds=None: ctime(self._or_now(seconds)),
            asctime=lambda when=None: asctime(when or time.localtime()),
            strftime=lambda format, when=None: strftime(format, when or time.localtime()),
        )
        utc = datetime.timezone.utc
        self._replace(datetime.date, "today", lambda cls: cls.fromtimestamp(self._read()))
        self._replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(self._read(), tz))
        self._replace(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))

    @staticmethod
    def _replace(cls: type, name: str, function: Callable[..., Any]) -> None:
        # Changing the built-in class itself, unlike swapping in a subclass, leaves isinstance, repr and pickle alone.
        attributes = gc.get_referents(vars(cls))[0]
        attributes[f"_real_{name}"] = attributes[name]
        attributes[name] = classmethod(function)
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def _or_now(self, seconds: float | None) -> float:
        return self._read() if seconds is None else seconds

    def _read(self) -> float:
        callers = (frame for frame in frames_up() if frame.f_globals.get("__package__") != __package__)
        caller = next(callers, None)
        if caller and not self._is_bystander(caller.f_globals.get("__name__", ""), caller.f_code.co_name):
            frames = [caller, *itertools.islice(callers, 11)]
            self._reads[str(hash(tuple((frame.f_code, frame.f_lasti) for frame in frames)))] += 1
        return self.now_ms / 1000

    def _is_bystander(self, module: str, function: str) -> bool:
        # As it loads, dateutil notes the year, only to choose the century for a year of two digits.
        return module.startswith(self.BYSTANDERS) or (module.startswith("dateutil.parser") and function == "__init__")

    def take_reads(self) -> dict[str, int]:
        taken, self._reads = self._reads, collections.Counter()
        return taken

    def stage(self, expected_zone: str) -> dict[str, Any]:
        """The clock and zone that a parser finds. Without the system's zone files, Python falls back to UTC."""
        now = datetime.datetime.now(datetime.timezone.utc).astimezone()
        try:
            is_in_zone = now.utcoffset() == now.astimezone(zoneinfo.ZoneInfo(expected_zone)).utcoffset()
        except zoneinfo.ZoneInfoNotFoundError:
            is_in_zone = False
        return {"now": round(now.timestamp() * 1000), "timezone": expected_zone if is_in_zone else now.tzname()}
