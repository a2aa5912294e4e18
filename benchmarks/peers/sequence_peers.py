"""NumPy on tokens and on sequences of different lengths, as training scripts do it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from picture_peers import Batches

RowBatches = Callable[[], list[Any]]


def numpy_windows(path: str, length: int, row_batches: RowBatches) -> Batches:
    tokens = np.asarray(np.memmap(path, np.uint16, "r"))
    spans = np.lib.stride_tricks.as_strided(
        tokens, ((len(tokens) - 1) // length, length + 1), (2 * length, 2)
    )
    while True:
        for rows in row_batches():
            chosen = spans[rows]
            yield chosen[:, :-1].astype(np.int64), chosen[:, 1:].astype(np.int64)


def numpy_padded(path: str, count: int, row_batches: RowBatches) -> Batches:
    values = np.asarray(np.memmap(Path(path).with_suffix(".bin"), np.int32, "r"))
    lengths = np.fromfile(path, np.int32, count, offset=34)
    ends = lengths.cumsum()
    while True:
        for rows in row_batches():
            own = lengths[rows]
            padded = np.zeros((len(rows), own.max()), np.int32)
            for row, length, end in zip(padded, own.tolist(), ends[rows].tolist(), strict=True):
                row[:length] = values[end - length : end]
            yield padded, own
