"""The frozen clock."""

from __future__ import annotations

import collections
import datetime
import gc
import itertools
import sys
import time
import traceback
import zoneinfo
from types import FrameType
from typing import Any, Callable

from .inputs import is_installed

MAX_FRAMES = 40


class Clock:
    """Freezes `time` and `datetime`, and counts the reads by call stack. Sleeps and timeouts stay real."""

    # These read the time for ends of their own.
    BYSTANDERS = ("logging", "_strptime", "http.", "urllib3.", "requests.sessions", "scrapy.", "twisted.", "sweepgate.")

    def __init__(self, own_files: dict[str, str]) -> None:
        self.now_ms = 0
        self.was_read_at_import = False
        self._own_files = own_files
        self._holders: dict[str, str] = {}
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
        caller = sys._getframe(1)
        while caller.f_back and caller.f_globals is globals():
            caller = caller.f_back
        module = caller.f_globals.get("__name__", "")
        # As it loads, dateutil notes the year, only to choose the century for a year of two digits.
        is_for_century = module.startswith("dateutil.parser") and caller.f_code.co_name == "__init__"
        if not module.startswith(self.BYSTANDERS) and not is_for_century:
            self._note([frame for frame, _ in itertools.islice(traceback.walk_stack(caller), MAX_FRAMES)])
        return self.now_ms / 1000

    def _note(self, frames: list[FrameType]) -> None:
        """Any function on the stack may keep the reading. So it counts once for each file of the build that has one."""
        calls = [(frame.f_code.co_filename, frame.f_code.co_firstlineno, frame.f_lasti) for frame in frames]
        loading = next((frame.f_code.co_filename for frame in frames if frame.f_code.co_name == "<module>"), "")
        is_librarys = is_installed(loading)
        self.was_read_at_import |= loading in self._own_files
        holder = None
        for depth, (file, _, _) in enumerate(calls):
            if file in self._own_files and file != holder and not is_librarys:
                self._count(calls[:depth], holder)
                holder = file
        self._count(calls, holder, "library " if is_librarys else "")

    def _count(self, calls: list[tuple[str, int, int]], holder: str | None, prefix: str = "") -> None:
        if calls:
            name = f"{prefix}{hash(tuple(calls))}"
            self._reads[name] += 1
            if holder:
                self._holders[name] = self._own_files[holder]

    def take(self) -> dict[str, Any]:
        taken = {"clockReads": self._reads, "clockFiles": self._holders}
        self._reads, self._holders = collections.Counter(), {}
        return taken

    def stage(self, expected_zone: str) -> dict[str, Any]:
        """The clock and zone that a parser finds. Without the system's zone files, Python falls back to UTC."""
        now = datetime.datetime.now(datetime.timezone.utc).astimezone()
        try:
            is_in_zone = now.utcoffset() == now.astimezone(zoneinfo.ZoneInfo(expected_zone)).utcoffset()
        except zoneinfo.ZoneInfoNotFoundError:
            is_in_zone = False
        return {"now": round(now.timestamp() * 1000), "timezone": expected_zone if is_in_zone else now.tzname()}
