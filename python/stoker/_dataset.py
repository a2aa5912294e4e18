"""Data sets and their views."""

import builtins
import operator
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stoker import _core, _tuples
from stoker._errors import DataError, OptionError, RowError
from stoker._options import DType, Field, Filter, Layout, Resize, Transform
from stoker._progress import Progress, reporting
from stoker._samples import Packer, Sample, fields_like

T = TypeVar("T")
Fields = Mapping[str, Any]
Slice = builtins.slice


class Dataset:
    """A cheap, immutable handle to samples, which any threads and loaders may share.

    Get one from `stoker.open`, `from_arrays` and the like. Views copy nothing. Files and arrays
    must not change while it lives.
    """

    def __init__(
        self,
        core: _core.Dataset,
        *parts: "Dataset",
        functions: Iterable[object] = (),
        may_be_random: bool = False,
    ) -> None:
        if not isinstance(core, _core.Dataset):
            raise TypeError("A Dataset comes from stoker.open, from_arrays or from_samples.")
        self._core = core
        # The core has only weak references, which lets Python collect a cycle through a function.
        self._functions: frozenset[object] = frozenset(functions).union(
            *(part._functions for part in parts)
        )
        self._may_be_random: bool = may_be_random or any(part._may_be_random for part in parts)

    @cached_property
    def schema(self) -> tuple[Field, ...]:
        """The fields of every sample."""
        return tuple(Field(*field) for field in self._core.schema())

    @property
    def has_size(self) -> bool:
        """False for a stream, which is read forwards only and has no `len`."""
        return self._core.size() is not None

    @property
    def class_names(self) -> list[str]:
        """The name of each class, indexed by label. Empty if labels have no names."""
        return self._core.class_names()

    @property
    def vocabularies(self) -> list[list[str]]:
        """For each element of the field `categories`, what its numbers stand for, from 1."""
        return self._core.vocabularies()

    @property
    def doubts(self) -> list[str]:
        """What may well be misread. Opening gave a DoubtWarning for each."""
        return self._core.doubts()

    def __repr__(self) -> str:
        return self._core.describe()

    def __bool__(self) -> bool:
        return self._core.size() != 0

    def __len__(self) -> int:
        size = self._core.size()
        if size is None:
            raise TypeError("A stream has no len(). Open it indexed, or cache() it.")
        return size

    def __reduce__(self) -> NoReturn:
        raise TypeError("A Dataset cannot be pickled. Open it in the process that needs it.")

    @overload
    def __getitem__(self, row: SupportsIndex) -> Any: ...
    @overload
    def __getitem__(self, row: Slice) -> "Dataset": ...
    def __getitem__(self, row: SupportsIndex | Slice) -> Any:
        """One sample, as a named tuple of NumPy's arrays and numbers; or for a slice, a view."""
        if isinstance(row, Slice):
            rows = range(len(self))[row]
            if rows.step != 1 or not rows:
                return self.subset(np.arange(rows.start, rows.stop, rows.step))
            return self.slice(rows.start, rows.stop)
        sample = Sample(self._core.read(self._checked(row)), self._places)
        return _tuples.maker("Sample", tuple(sample))(sample.values())

    def origin(self, row: int) -> str:
        """The file that a row comes from, and its line or key."""
        return self._core.origin(self._checked(row) if self.has_size else row)

    def select(self, *fields: str) -> "Dataset":
        """The named fields, in the given order."""
        return Dataset(self._core.select(fields=fields), self)

    def rename(self, old: str, new: str) -> "Dataset":
        """With one field under another name."""
        return Dataset(self._core.rename(old=old, new=new), self)

    def reshape(self, shape: Sequence[int]) -> "Dataset":
        """With each sample's `data` in another shape of as many elements."""
        return Dataset(self._core.reshape(shape=shape), self)

    def cast(self, dtype: DType) -> "Dataset":
        """With `data` converted as it is read. A value that does not fit makes a bad row."""
        return Dataset(self._core.cast(dtype=dtype), self)

    def resize(
        self,
        height: int = 0,
        width: int = 0,
        *,
        short_side: int = 0,
        filter: Filter | None = None,
        field: str = "data",
    ) -> "Dataset":
        """With pictures resized as they are read; see Resize. A random one is for a Transform."""
        resize = Resize(height, width, short_side=short_side, filter=filter)
        return Dataset(self._core.resize(resize=resize, field=field), self)

    def slice(self, begin: int, end: int) -> "Dataset":
        """The rows from `begin` up to `end`. Unlike `data[begin:end]`, it needs them to exist."""
        return Dataset(self._core.slice(begin=begin, end=end), self)

    def subset(self, rows: ArrayLike) -> "Dataset":
        """The rows with these numbers, which may repeat; or those where a mask is True."""
        chosen = np.asarray(rows)
        if chosen.dtype == bool and chosen.shape == (len(self),):
            chosen = np.flatnonzero(chosen)
        if chosen.ndim != 1 or (chosen.dtype.kind not in "iu" and chosen.size > 0):
            raise OptionError(
                f"rows= holds {chosen.dtype} in the shape {chosen.shape}. Give a list of row "
                "numbers, or one bool for each row."
            )
        return Dataset(self._core.subset(rows=np.require(chosen, np.int64, ["C", "A"])), self)

    def split(self, fraction: float, seed: int = 0) -> "tuple[Dataset, Dataset]":
        """Shuffles by `seed`, then parts the rows. The first part gets `fraction` of them."""
        first, second = self._core.split(fraction=fraction, seed=seed)
        return Dataset(first, self), Dataset(second, self)

    def map(
        self, function: Callable[[Fields], Any], *, fields: Sequence[Field] | None = None
    ) -> "Dataset":
        """With the fields that `function(sample)` returns, as a dict. The others pass through.

        It runs on a loader's workers, under the GIL, and must give the same for a row each time.
        `sample` maps names to NumPy's arrays. Unless `fields` says what is returned, it is tried
        on one row now. A DataError from it makes the row bad; any other reaches the loop.
        """
        places = self._places
        pack = self._packer(function, fields)

        def call(sample: _core.Sample) -> list[NDArray[Any]]:
            return pack(function(Sample(sample, places)))

        core = self._core.map(function=weakref.proxy(call), fields=pack.fields)
        return Dataset(core, self, functions=[call])

    def augment(
        self,
        function: Callable[[Fields, np.random.Generator], Any],
        *,
        fields: Sequence[Field] | None = None,
    ) -> "Dataset":
        """As `map`, but `function(sample, generator)` runs anew at each position of each epoch.

        Take all that is random from the generator, and batches stay the same on any threads and
        ranks, and after a resume.
        """
        places = self._places
        pack = self._packer(lambda sample: function(sample, generator_for(0)), fields)

        def call(sample: _core.Sample, seed: int) -> list[NDArray[Any]]:
            return pack(function(Sample(sample, places), generator_for(seed)))

        core = self._core.augment(function=weakref.proxy(call), fields=pack.fields)
        return Dataset(core, self, functions=[call])

    def cache(self, *, progress: Progress = True) -> "Dataset":
        """Reads and decodes everything now, into RAM. A stream gains a size."""
        with reporting("caching", progress) as report:
            return Dataset(self._core.cache(progress=report), functions=self._functions)

    def without_bad_rows(
        self, *, left_out: Callable[[RowError], object] | None = None, progress: Progress = True
    ) -> "Dataset":
        """The rows that can be read. `left_out` hears of each of the others.

        It reads everything now. A stream drops them as it goes, in every pass.
        """
        hear = (lambda error: left_out(error)) if left_out else None
        with reporting("finding bad rows", progress) as report:
            core = self._core.without_bad_rows(
                left_out=hear and weakref.proxy(hear), progress=report
            )
        return Dataset(core, self, functions=[hear])

    def windows(
        self, length: int, *, stride: int = 0, shift: int = 0, progress: Progress = True
    ) -> "Dataset":
        """Each row is `length` consecutive rows, or items if the rows are sequences.

        They start `stride` apart, or `length` if that is 0. With labels, a window has that of the
        row `shift` after its last. Without, a positive `shift` makes `label` the window moved on so
        far: 1 gives next-token targets.
        """
        with reporting("measuring", progress) as report:
            core = self._core.windows(length=length, stride=stride, shift=shift, progress=report)
        return Dataset(core, self)

    def pack(
        self,
        length: int,
        *,
        padding: float = 0,
        label_padding: float | None = None,
        split: bool = False,
        progress: Progress = True,
    ) -> "Dataset":
        """Whole sequences, fitted into rows of `length`. Adds `positions` and `segments`.

        A longer sequence is a bad row, or with `split` is cut into pieces.
        """
        with reporting("packing", progress) as report:
            core = self._core.pack(
                length=length,
                padding=padding,
                label_padding=label_padding,
                split=split,
                progress=report,
            )
        return Dataset(core, self)

    @cached_property
    def _places(self) -> dict[str, tuple[int, Field]]:
        return {field.name: (index, field) for index, field in enumerate(self.schema)}

    def _checked(self, row: SupportsIndex) -> int:
        number, size = operator.index(row), len(self)
        if not -size <= number < size:
            raise IndexError(f"There is no row {number} in a data set of {size}.")
        return number % size

    def _packer(self, function: Callable[[Fields], Any], fields: Sequence[Field] | None) -> Packer:
        if fields is not None:
            return Packer(fields, guessed=False)
        if not self.has_size:
            raise OptionError("A stream has no row to try the function on. Set fields=.")

        def twice(row: int) -> list[Any]:
            sample = self._core.read(row)
            return [function(Sample(sample, self._places)) for _ in range(2)]

        first, second = first_good(twice, len(self))
        pack = Packer(fields_like(first, self.schema), guessed=True)
        if [a.tobytes() for a in pack(first)] != [a.tobytes() for a in pack(second)]:
            raise OptionError(
                "The function gave two results for one row, and a loader may keep the first. Use "
                "augment(), and take all that is random from its generator."
            )
        return pack


def generator_for(seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(seed))


def first_good(read: Callable[[int], T], size: int) -> T:
    """What `read` gives for the first row that is not bad."""
    last = min(size, 100) - 1
    if last < 0:
        raise DataError("There are no samples to learn the fields from. Set fields=.")
    for row in range(last):
        try:
            return read(row)
        except DataError:
            continue
    return read(last)


def cores_of(parts: Iterable[Dataset]) -> list[_core.Dataset]:
    for part in parts:
        if not isinstance(part, Dataset):
            raise TypeError(f"A {type(part).__name__} is no stoker.Dataset. Open it as one first.")
    return [part._core for part in parts]


def zip(left: Dataset, right: Dataset) -> Dataset:
    """Joins fields side by side. If both have `data`, and `right` no other, its becomes `label`."""
    return Dataset(_core.zip(*cores_of([left, right])), left, right)


def concat(parts: Iterable[Dataset]) -> Dataset:
    """Joins rows end to end. Fields, class names and vocabularies must agree."""
    parts = list(parts)
    return Dataset(_core.concat(cores_of(parts)), *parts)


def mix(parts: Iterable[Dataset], shares: ArrayLike) -> Dataset:
    """A concat that loaders draw from by `shares`, which need not add up to 1."""
    parts = list(parts)
    return Dataset(_core.mix(cores_of(parts), shares=shares), *parts)


def balanced_weights(data: Dataset, *, progress: Progress = True) -> NDArray[np.float64]:
    """For a loader's `weights`: with these, every label is drawn equally often."""
    with reporting("counting labels", progress) as report:
        return np.frombuffer(cores_of([data])[0].balanced_weights(progress=report))


def standardize(
    data: Dataset, *, stored_layout: Layout | None = None, progress: Progress = True
) -> Transform:
    """The transform that gives each column or channel of `data` mean 0 and deviation 1.

    Add to it with `dataclasses.replace`.
    """
    with reporting("measuring", progress) as report:
        found = cores_of([data])[0].standardize(stored_layout=stored_layout, progress=report)
    mean, scale = (tuple(np.frombuffer(values).tolist()) for values in found)
    return Transform(mean=mean, scale=scale, stored_layout=stored_layout)
