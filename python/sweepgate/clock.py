"""The frozen clock."""

from __future__ import annotations

import datetime
import gc
import sys
import time
import zoneinfo
from typing import Any, Callable

from .inputs import is_importing_a_package


class Clock:
    """Freezes `time` and `datetime`, and counts the reads. Sleeps and timeouts stay real."""

    # These read the time for ends of their own.
    BYSTANDERS = ("logging", "http.", "sweepgate.")
    # These drive a crawl or a browser. On a clock that stands still they would wait for ever.
    MACHINERY = ("twisted.", "selenium.", "playwright.", "apscheduler.", "tqdm.")

    def __init__(self) -> None:
        self._real_time = time.time
        self.now_ms = 0
        self._reads = 0
        localtime, gmtime, ctime = time.localtime, time.gmtime, time.ctime
        asctime, strftime = time.asctime, time.strftime
        gettime, gettime_ns, wall = time.clock_gettime, time.clock_gettime_ns, time.CLOCK_REALTIME
        vars(time).update(
            time=self._read,
            time_ns=lambda: round(self._read() * 1000) * 1_000_000,
            clock_gettime=lambda clock: time.time() if clock == wall else gettime(clock),
            clock_gettime_ns=lambda clock: time.time_ns() if clock == wall else gettime_ns(clock),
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
        if module.startswith(self.MACHINERY):
            return self._real_time()
        is_bystander = module.startswith(self.BYSTANDERS)
        # One read says as much as many. What a package reads for itself as it loads is left out.
        if not self._reads and not is_bystander and not is_importing_a_package():
            self._reads = 1
        return self.now_ms / 1000

    def take(self) -> dict[str, int]:
        taken, self._reads = self._reads, 0
        return {"all": taken}

    def stage(self, expected_zone: str) -> dict[str, Any]:
        """The clock and zone that a parser finds. Without the system's zone files, Python falls back to UTC."""
        now = datetime.datetime.now(datetime.timezone.utc).astimezone()
        try:
            is_in_zone = now.utcoffset() == now.astimezone(zoneinfo.ZoneInfo(expected_zone)).utcoffset()
        except zoneinfo.ZoneInfoNotFoundError:
            is_in_zone = False
        return {"now": round(now.timestamp() * 1000), "timezone": expected_zone if is_in_zone else now.tzname()}
