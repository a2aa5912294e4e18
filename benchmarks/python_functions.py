"""What a Python function costs on a loader's workers, beside a loop that waits or computes.

It needs the package `stoker`, and takes a minute.
"""

import hashlib
import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import stoker

ROWS, BATCH_SIZE, THREADS = 2000, 100, (0, 1, 2)
PIXELS = np.random.default_rng(0).integers(256, size=(ROWS, 28, 28), dtype=np.uint8)
LARGE = bytes(2**19)


def hashed(sample: Any) -> Any:
    """hashlib lets go of the GIL, as do decoders and NumPy on large arrays."""
    return {"hash": hashlib.sha256(LARGE).digest()[0]}


def sleep() -> None:
    time.sleep(0.005)


def spin() -> None:
    end = time.perf_counter() + 0.005
    while time.perf_counter() < end:
        pass


def microseconds_a_sample(data: stoker.Dataset, threads: int, step: Callable[[], object]) -> float:
    batches = stoker.Loader(data, BATCH_SIZE, threads=threads).forever()
    began = time.perf_counter()
    for _ in itertools.islice(batches, ROWS // BATCH_SIZE):
        step()
    return (time.perf_counter() - began) / ROWS * 1e6


def main() -> None:
    arrays = stoker.from_arrays(data=PIXELS, label=np.arange(ROWS))
    samples = stoker.from_samples(list(zip(PIXELS, itertools.count())))
    mapped = arrays.map(lambda sample: sample["data"][::-1])
    noisy = arrays.augment(lambda sample, random: sample["data"] ^ random.integers(2, dtype="u1"))
    cases: dict[str, tuple[stoker.Dataset, Callable[[], object]]] = {
        "`from_samples` of a list": (samples, int),
        "`map` that flips": (mapped, int),
        "`augment` that draws a number": (noisy, int),
        "`map` that hashes without the GIL": (arrays.map(hashed), int),
        "`map` that flips; a step of 50 µs a sample, without the GIL": (mapped, sleep),
        "`map` that flips; the same step in pure Python": (mapped, spin),
    }
    print("| Microseconds a sample | `threads=0` | 1 | 2 |\n|---|--:|--:|--:|")
    for name, (data, step) in cases.items():
        runs = [[microseconds_a_sample(data, count, step) for count in THREADS] for _ in range(5)]
        cells = (f"{statistics.median(times):.0f}" for times in zip(*runs, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
