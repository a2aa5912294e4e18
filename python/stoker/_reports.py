"""What a loader says about itself. `print` gives a plan or stats as one line."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Position(NamedTuple):
    """A place in the endless sequence of epochs."""

    epoch: int
    """From 0."""
    sample: int
    """Samples of that epoch that come before, over all ranks."""


@dataclass(frozen=True)
class Plan:
    """What a loader decided, and the memory that it holds now. Only a loader makes one."""

    device: str
    """Where the batches are delivered: "cpu", or "cuda:0" and so on."""
    placement: Literal["streamed", "resident"]
    """Resident if every row is."""
    resident_rows: int
    """The first so many rows stay on the device."""
    device_bytes: int
    """For resident rows and the ring."""
    pinned_bytes: int
    """Of the host, for rows on their way to a GPU."""
    threads: int
    """Workers."""
    file_access: Literal["none", "cached", "read_ahead", "rows_only", "stream"]
    """How files are read, as it found them when it was made."""
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words


@dataclass(frozen=True)
class Stats:
    """Where the time has gone, from the first batch to the latest. Only a loader makes one."""

    batches: int
    """Delivered."""
    samples: int
    """In those batches."""
    seconds: float
    """In all."""
    reading_wait_seconds: float
    """While rows were read and assembled."""
    copying_wait_seconds: float
    """While rows were on their way to a GPU."""
    waiting_share: float
    """Both waits over `seconds`."""
    bottleneck: Literal["caller", "reading", "copying"]
    """The caller, unless `waiting_share` is at least 0.05."""
    advice: str
    """The option worth changing, in words."""
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words
