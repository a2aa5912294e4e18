"""Checks batches as PyTorch, and JAX if it is there, get them on a card, and times the hand-over.

usage: hand_over.py [DEVICE]
"""

import importlib.util
import itertools
import os
import sys
import time
from contextlib import nullcontext
from typing import Any, Literal

import numpy as np
import torch

import stoker

DEVICE = sys.argv[1] if len(sys.argv) > 1 else "cuda"
PLACEMENTS: tuple[Literal["streamed", "resident"], ...] = "streamed", "resident"
STEPS = 100


def loader_of(data: stoker.Dataset, **options: Any) -> stoker.Loader:
    return stoker.Loader(data, 100, transforms=stoker.Transform(scale=1 / 256), **options)


def require_same(case: str, found: list[Any], data: stoker.Dataset) -> None:
    for step, (ours, batch) in enumerate(zip(found, loader_of(data).forever(), strict=False)):
        if not np.array_equal(ours, batch.data):
            sys.exit(f"{case}: batch {step} is not the CPU's")
    print(f"{case}: {len(found)} batches are the CPU's")


def check_torch(data: stoker.Dataset) -> None:
    """The host never waits and the reader lags, so only the ring's events keep these right."""
    ballast = torch.empty(2**26 if DEVICE != "cpu" else 1, device=DEVICE)
    for placement, side in itertools.product(PLACEMENTS, (False, True)):
        loader = loader_of(data, device=DEVICE, framework="torch", placement=placement)
        copies = []
        with torch.cuda.stream(torch.cuda.Stream()) if side and DEVICE != "cpu" else nullcontext():
            for batch in itertools.islice(loader.forever(), STEPS):
                ballast.zero_()
                copies.append(batch.data.clone())
            found = [copy.cpu() for copy in copies]
        require_same(f"PyTorch, {placement}, {'side' if side else 'default'} stream", found, data)
    kept = list(loader_of(data, device=DEVICE, framework="torch"))
    require_same("PyTorch, kept", [batch.data.cpu() for batch in kept], data)


def check_jax(data: stoker.Dataset) -> None:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    if DEVICE != "cpu" and jax.default_backend() != "gpu":
        print("JAX: left out, since it has no GPU")
        return
    ballast, copies = jax.numpy.zeros(2**26 if DEVICE != "cpu" else 1), []
    for batch in itertools.islice(loader_of(data, device=DEVICE, framework="jax").forever(), STEPS):
        ballast *= 2
        copies.append(batch.data + ballast[0])
    require_same("JAX", copies, data)


def time_torch(data: stoker.Dataset) -> None:
    loader = loader_of(data, device=DEVICE, framework="torch")
    began = time.perf_counter()
    for _ in itertools.islice(loader.forever(), 10_000):
        pass
    if DEVICE != "cpu":
        torch.cuda.synchronize()
    print(f"a batch to PyTorch: {(time.perf_counter() - began) * 100:.1f} us; {loader.plan}")


if __name__ == "__main__":
    pixels = np.random.default_rng(0).integers(256, size=(3000, 1, 28, 28), dtype=np.uint8)
    digits = stoker.from_arrays(data=pixels, label=np.arange(3000))
    check_torch(digits)
    time_torch(digits)
    if importlib.util.find_spec("jax"):
        check_jax(digits)
