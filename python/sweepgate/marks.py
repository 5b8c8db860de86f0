"""Where instrumented code says that it ran."""

from typing import Any

# A key is the number of a point, or a class whose method is running.
marks: dict[Any, int] = {}
