"""What a loader says about itself. `print` gives a plan or stats as one line."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Position(NamedTuple):
    """A place in the endless sequence of epochs. `sample` counts over all ranks."""

    epoch: int
    sample: int


@dataclass(frozen=True)
class Plan:
    """What a loader decided, and the memory that it holds now."""

    device: str
    placement: Literal["streamed", "resident"]
    resident_rows: int
    """The first so many rows stay on the device."""
    device_bytes: int
    pinned_bytes: int
    threads: int
    file_access: Literal["none", "cached", "read_ahead", "rows_only", "stream"]
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words


@dataclass(frozen=True)
class Stats:
    """Where the time has gone, from the first batch to the latest."""

    batches: int
    samples: int
    seconds: float
    reading_wait_seconds: float
    copying_wait_seconds: float
    waiting_share: float
    """Both waits over `seconds`."""
    bottleneck: Literal["caller", "reading", "copying"]
    advice: str
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words
