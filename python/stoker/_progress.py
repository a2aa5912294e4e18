"""Shows how a long scan is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = bool | Report
"""True shows a line on a terminal or in a notebook. A function gets (done, total or 0)."""

SECONDS_BEFORE_FIRST, SECONDS_BETWEEN = 1.0, 0.2


class Line:
    """One line of standard error, which is rewritten, and wiped at the end."""

    def __init__(self, job: str) -> None:
        self.job = job
        self.began = time.monotonic()
        self.due = self.began + SECONDS_BEFORE_FIRST
        self.width = 0

    def show(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        self.due = now + SECONDS_BETWEEN
        amount = f"{100 * done // total}%, " if total else f"{done:,}, " if done else ""
        text = f"stoker: {self.job}: {amount}{now - self.began:.0f} s"
        print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)
        self.width = max(self.width, len(text))

    def wipe(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)


def someone_watches() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or getattr(sys.stderr, "isatty", bool)()


@contextmanager
def reporting(job: str, progress: Progress | None) -> Iterator[Report]:
    """There is always a function, since that is where Ctrl-C gets through."""
    if callable(progress):
        yield progress
    elif progress and someone_watches():
        line = Line(job)
        try:
            yield line.show
        finally:
            line.wipe()
    else:
        yield lambda _done, _total: None
