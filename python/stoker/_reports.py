"""What a loader says about itself. `print` gives a plan or stats as one line."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Position(NamedTuple):
    """A place in the endless sequence of epochs.

    Attributes:
        epoch: From 0.
        sample: Samples of that epoch that come before, over all ranks.
    """

    epoch: int
    sample: int


@dataclass(frozen=True)
class Plan:
    """What a loader decided, and the memory that it holds now. Only a loader makes one.

    Attributes:
        device: Where the batches are delivered: "cpu", or "cuda:0" and so on.
        placement: Resident if every row is.
        resident_rows: The first so many rows stay on the device.
        device_bytes: For resident rows and the ring.
        pinned_bytes: Of the host, for rows on their way to a GPU.
        threads: Workers.
        file_access: How files are read, as it found them when it was made.
    """

    device: str
    placement: Literal["streamed", "resident"]
    resident_rows: int
    device_bytes: int
    pinned_bytes: int
    threads: int
    file_access: Literal["none", "cached", "read_ahead", "rows_only", "stream"]
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words


@dataclass(frozen=True)
class Stats:
    """Where the time has gone, from the first batch to the latest. Only a loader makes one.

    Attributes:
        batches: Delivered.
        samples: In those batches.
        seconds: In all.
        reading_wait_seconds: While rows were read and assembled.
        copying_wait_seconds: While rows were on their way to a GPU.
        waiting_share: Both waits over `seconds`.
        bottleneck: The caller, unless `waiting_share` is at least 0.05.
        advice: The option worth changing, in words.
    """

    batches: int
    samples: int
    seconds: float
    reading_wait_seconds: float
    copying_wait_seconds: float
    waiting_share: float
    bottleneck: Literal["caller", "reading", "copying"]
    advice: str
    _words: str = field(repr=False)

    def __str__(self) -> str:
        return self._words
