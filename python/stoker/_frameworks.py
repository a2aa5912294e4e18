"""Which device a loader uses, and how its tensors become a framework's."""

import importlib
import re
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from stoker import _core
from stoker._errors import OptionError
from stoker._shard import Shard

Framework: TypeAlias = Literal["numpy", "torch", "jax", "dlpack"]
HandOver: TypeAlias = Callable[[list[_core.Tensor]], Iterable[Any]]

CPU = -1


def has_gpus(framework: Framework | None) -> bool:
    if framework == "torch":
        return bool(importlib.import_module("torch").cuda.is_available())
    if framework == "jax":
        return bool(importlib.import_module("jax").default_backend() == "gpu")
    return framework == "dlpack"


def gpu_for(device: object, framework: Framework | None, shard: Shard) -> int:
    """The CUDA ordinal, or CPU."""
    if framework not in (None, *get_args(Framework)):
        raise OptionError(f"framework= is {framework!r}. Give one of {get_args(Framework)}.")
    name = str(device)
    if re.fullmatch(r"cpu(:0)?", name) or (name == "best" and not has_gpus(framework)):
        return CPU
    local_rank = shard.rank if shard.local_rank is None else shard.local_rank
    by_rank = name == "best" and shard.world_size > 1
    if name == "best" and framework == "dlpack":
        return _core.gpu_for_local_rank(local_rank) if by_rank else _core.best_gpu()
    match = re.fullmatch(r"best|cuda(?::([0-9]+))?", name)
    if not match:
        raise OptionError(f"device= is {device!r}. Give 'cpu', 'cuda', 'cuda:1' or 'best'.")
    if framework in (None, "numpy"):
        raise OptionError("NumPy's arrays cannot be on a GPU. Set framework= to 'torch' or 'jax'.")
    if match[1]:
        return int(match[1])
    if framework == "torch" and has_gpus(framework) and not by_rank:
        return int(importlib.import_module("torch").cuda.current_device())
    return max(_core.gpu_for_local_rank(local_rank), 0)  # with none, GPU 0 says why


def to_numpy(tensors: list[_core.Tensor]) -> Iterable[Any]:
    try:
        return [*map(np.from_dlpack, tensors)]
    except (BufferError, RuntimeError) as error:
        raise OptionError(
            "NumPy has no bfloat16. Set framework= to 'torch' or 'jax', or give the field a "
            "Transform with another dtype=."
        ) from error


def to_torch(gpu: int) -> HandOver:
    torch = importlib.import_module("torch")
    from_dlpack = torch.from_dlpack

    # Given a capsule, PyTorch orders nothing, and takes a fraction of the time.
    def hand_over(tensors: list[_core.Tensor]) -> Iterable[Any]:
        stream = None if gpu == CPU else torch.cuda.current_stream(gpu).cuda_stream or None
        return [from_dlpack(tensor.__dlpack__(stream=stream)) for tensor in tensors]

    return hand_over


def to_jax(gpu: int) -> HandOver:
    jax = importlib.import_module("jax")
    from_dlpack = jax.numpy.from_dlpack
    if gpu == CPU:
        return lambda tensors: map(from_dlpack, tensors)

    # JAX does not tell which stream it computes on, so nothing could mark the end of a batch's use.
    # It gets a copy, and the batch is kept until that is made.
    copying: deque[tuple[list[_core.Tensor], Any]] = deque()
    # One program's results are ready together. The last is ours, as a step may donate the others.
    copy = jax.jit(lambda arrays: ([array.copy() for array in arrays], jax.numpy.zeros(())))

    def finish(most_left: int) -> None:
        while copying and (len(copying) > most_left or copying[0][1].is_ready()):
            copying[0][1].block_until_ready()
            copying.popleft()

    def hand_over(tensors: list[_core.Tensor]) -> Iterable[Any]:
        finish(most_left=2)
        copies, done = copy([from_dlpack(tensor) for tensor in tensors])
        copying.append((tensors, done))
        return list(copies)

    weakref.finalize(hand_over, finish, 0)
    return hand_over


def hand_over_for(framework: Framework | None, gpu: int, are_bools: list[bool]) -> HandOver:
    """Stoker has bools as uint8, and a mask of those would pick rows by number."""
    if framework == "dlpack":
        return iter
    plain = (
        to_torch(gpu) if framework == "torch" else to_jax(gpu) if framework == "jax" else to_numpy
    )
    if not any(are_bools):
        return plain
    return lambda tensors: [
        array != 0 if is_bool else array
        for array, is_bool in zip(plain(tensors), are_bools, strict=True)
    ]
