"""The frozen clock."""

import collections
import datetime
import gc
import itertools
import sys
import time
import traceback
import zoneinfo


class Clock:
    """Freezes `time` and `datetime`, and counts the reads by call stack. Sleeps and timeouts stay real."""

    # These read the time for ends of their own.
    BYSTANDERS = ("logging", "_strptime", "http.", "urllib3.")

    def __init__(self):
        self.now_ms = 0
        self.reads = collections.Counter()
        time.time = self._read
        time.time_ns = lambda: round(self._read() * 1000) * 1_000_000
        localtime, gmtime, ctime, asctime, strftime = (
            time.localtime, time.gmtime, time.ctime, time.asctime, time.strftime,
        )
        time.localtime = lambda seconds=None: localtime(self._or_now(seconds))
        time.gmtime = lambda seconds=None: gmtime(self._or_now(seconds))
        time.ctime = lambda seconds=None: ctime(self._or_now(seconds))
        time.asctime = lambda when=None: asctime(when or time.localtime())
        time.strftime = lambda format, when=None: strftime(format, when or time.localtime())
        utc = datetime.timezone.utc
        self._replace(datetime.date, "today", lambda cls: cls.fromtimestamp(self._read()))
        self._replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(self._read(), tz))
        self._replace(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))

    @staticmethod
    def _replace(cls, name, function):
        # Changing the built-in class itself, unlike swapping in a subclass, leaves isinstance, repr and pickle alone.
        attributes = gc.get_referents(vars(cls))[0]
        attributes[f"_real_{name}"] = attributes[name]
        attributes[name] = classmethod(function)
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def _or_now(self, seconds):
        return self._read() if seconds is None else seconds

    def _read(self):
        stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        callers = (frame for frame in stack if frame.f_globals.get("__package__") != __package__)
        frames = list(itertools.islice(callers, 12))
        caller = frames[0].f_globals.get("__name__", "") if frames else "runpy"
        if not caller.startswith((*self.BYSTANDERS, "runpy")):
            self.reads[str(hash(tuple((frame.f_code, frame.f_lasti) for frame in frames)))] += 1
        return self.now_ms / 1000

    def stage(self, expected_zone):
        """The clock and zone that a parser finds. Without the system's zone files, Python falls back to UTC."""
        now = datetime.datetime.now(datetime.timezone.utc).astimezone()
        try:
            is_in_zone = now.utcoffset() == now.astimezone(zoneinfo.ZoneInfo(expected_zone)).utcoffset()
        except zoneinfo.ZoneInfoNotFoundError:
            is_in_zone = False
        return {"now": round(now.timestamp() * 1000), "timezone": expected_zone if is_in_zone else now.tzname()}
