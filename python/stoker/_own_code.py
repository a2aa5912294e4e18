"""Python's objects as sources."""

import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from stoker import _core
from stoker._arrays import from_arrays
from stoker._dataset import Dataset, bools_among
from stoker._errors import DataError, OptionError
from stoker._options import Field
from stoker._samples import Packer, by_name, fields_like, first_results, is_instance

Arrays = list[NDArray[Any]]


class Samples(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> Any: ...


def refuse_lookalikes(samples: Any) -> None:
    """These have `len` and `[]` too, but not by row."""
    kind = type(samples).__name__
    if isinstance(samples, str | bytes) or hasattr(samples, "__fspath__"):
        raise TypeError(f"{samples!r} is a path. Open it with stoker.open.")
    if isinstance(samples, Mapping):
        raise TypeError(f"A {kind} has no rows. For arrays by name, use stoker.from_arrays.")
    if type(samples) is tuple:
        raise TypeError("A tuple may be fields or samples. Use stoker.from_arrays, or give a list.")
    if hasattr(samples, "__arrow_c_stream__"):
        raise TypeError(f"A {kind} is a table. Open it with stoker.from_arrow.")
    if not (hasattr(samples, "__len__") and hasattr(samples, "__getitem__")) or is_instance(
        samples, "torch.utils.data", "IterableDataset"
    ):
        raise TypeError(f"A {kind} cannot be indexed. If it is iterable, use stoker.from_iterable.")


def from_samples(samples: Samples, *, fields: Sequence[Field] | None = None) -> Dataset:
    """From any object with `__len__` and `__getitem__`, such as one of PyTorch's data sets.

    A sample is a dict, a tuple, or one value. A tuple's fields are `data`, `label`, `field2` and
    so on. Unless `fields` says otherwise, they are learnt from the first few samples. A picture
    of Pillow's gets its channels first, and may have any size.

    `samples[row]` runs on a loader's workers, under the GIL. It may be random, so rows are kept
    only by `cache()` or placement="resident". A DataError from it makes the row bad.
    """
    refuse_lookalikes(samples)
    if fields is not None:
        pack = Packer(fields, guessed=False)
    elif type(samples).__name__ == "TensorDataset" and is_instance(
        samples, "torch.utils.data", "TensorDataset"
    ):
        return from_arrays(**by_name(tuple(vars(samples)["tensors"])))
    else:
        pack = Packer(fields_like(first_results(samples.__getitem__, len(samples))), guessed=True)

    def read(row: int) -> Arrays:
        return pack(samples[row])

    title = f"Python's {type(samples).__name__}"
    core = _core.from_samples(weakref.proxy(read), len(samples), fields=pack.fields, title=title)
    return Dataset(core, functions=[read], runs_python=True, bools=bools_among(pack.fields))


def from_iterable(
    samples: Iterable[Any] | Callable[[], Iterable[Any]], *, fields: Sequence[Field] | None = None
) -> Dataset:
    """A stream, from an iterable or from a function that returns one for each epoch.

    Samples are as for `from_samples`. Unless `fields` is given, the first is read now, and the rest
    must be like it. An iterator lasts one epoch. To shuffle, give the loader a `shuffle_window`, or
    `cache()` the stream.
    """
    name = getattr(samples, "__name__", type(samples).__name__)
    again: Callable[[], Iterable[Any]] = (
        (lambda: samples) if isinstance(samples, Iterable) else samples
    )
    begun: list[Iterable[Any]] = [samples] if isinstance(samples, Iterator) else []
    if fields is not None:
        pack = Packer(fields, guessed=False)
    else:
        rest = iter(again())
        first = list(itertools.islice(rest, 1))
        begun = [itertools.chain(first, rest)]
        pack = Packer(fields_like(first_results(first.__getitem__, len(first))), guessed=True)

    def packed() -> Iterator[Arrays]:
        if not begun and isinstance(samples, Iterator):
            raise OptionError(
                f"{name} is an iterator, and can be read only once. Give from_iterable the "
                "function that makes it, or cache() the stream."
            )
        return map(pack, begun.pop() if begun else again())

    varies = any(None in field.shape for field in pack.fields)
    return (stream_by_tickets if varies else stream_of)(packed, pack.fields, f"Python's {name}")


def stream_of(
    packed: Callable[[], Iterator[Arrays]], fields: Sequence[Field], title: str
) -> Dataset:
    def start() -> Callable[[], Arrays | None]:
        return partial(next_or_none, packed())

    core = _core.from_iterable(weakref.proxy(start), fields=fields, title=title)
    return Dataset(core, functions=[start], runs_python=True, bools=bools_among(fields))


def stream_by_tickets(
    packed: Callable[[], Iterator[Arrays]], fields: Sequence[Field], title: str
) -> Dataset:
    """A stream's own rows have one shape. So they are tickets, for which a map fetches samples."""
    waiting: dict[int, Arrays] = {}
    numbers = itertools.count()

    def ticket_for(arrays: Arrays) -> Arrays:
        number = next(numbers)
        waiting[number] = [array.copy() for array in arrays]  # a generator may reuse its own
        return [np.array(number, np.int64)]

    tickets = stream_of(lambda: map(ticket_for, packed()), [Field("ticket", "int64")], title)
    samples = tickets.map(lambda row: tuple(waiting.pop(row["ticket"])), fields=fields)
    return samples.select(*(field.name for field in fields))


def next_or_none(samples: Iterator[Arrays]) -> Arrays | None:
    try:
        return next(samples, None)
    except DataError as error:
        # As a bad row, it would hide that a generator has ended early.
        raise RuntimeError(f"The iterable has failed, and cannot go on: {error}") from error
