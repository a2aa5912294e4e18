"""Data sets and their views."""

import operator
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any, NoReturn, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stoker import _core, _tuples
from stoker._errors import OptionError, RowError
from stoker._options import DType, Field, Filter, Resize
from stoker._progress import Progress, reporting
from stoker._samples import Packer, Sample, fields_like, first_results

Fields = Mapping[str, Any]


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
        runs_python: bool | None = None,
        bools: Set[str] | None = None,
    ) -> None:
        if not isinstance(core, _core.Dataset):
            raise TypeError("A Dataset comes from stoker.open, from_arrays or from_samples.")
        self._core = core
        # The core has only weak references, which lets Python collect a cycle through a function.
        self._functions: frozenset[object] = frozenset(functions).union(
            *(part._functions for part in parts)
        )
        # Then its rows may be random, for all that can be known.
        self._runs_python: bool = (
            any(part._runs_python for part in parts) if runs_python is None else runs_python
        )
        if bools is None:
            bools = (
                set.intersection(*(bools_among(part.schema) for part in parts)) if parts else set()
            )
        self._bools = bools  # the core has them as uint8

    @cached_property
    def schema(self) -> tuple[Field, ...]:
        """The fields of every sample."""
        return tuple(
            Field(name, "bool" if name in self._bools and dtype == "uint8" else dtype, shape)
            for name, dtype, shape in self._core.schema()
        )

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
    def __getitem__(self, row: slice) -> "Dataset": ...
    def __getitem__(self, row: SupportsIndex | slice) -> Any:
        """One sample, as a named tuple of NumPy's arrays and numbers; or for a slice, a view."""
        if isinstance(row, slice):
            rows = range(len(self))[row]
            if rows.step != 1 or not rows:
                return self.subset(np.arange(rows.start, rows.stop, rows.step))
            return Dataset(self._core.slice(begin=rows.start, end=rows.stop), self)
        sample = Sample(self._core.read(self._checked(row)), self._places)
        return _tuples.maker("Sample", tuple(sample))(sample.values())

    def origin(self, row: int) -> str:
        """For people: the file that a row comes from, in quotes, and its line or key."""
        return self._core.origin(self._checked(row) if self.has_size else row)

    def select(self, *fields: str) -> "Dataset":
        """The named fields, in the given order."""
        return Dataset(self._core.select(fields=fields), self)

    def rename(self, old: str, new: str) -> "Dataset":
        """With one field under another name."""
        bools = {new if name == old else name for name in bools_among(self.schema)}
        return Dataset(self._core.rename(old=old, new=new), self, bools=bools)

    def reshape(self, shape: Sequence[int]) -> "Dataset":
        """With each sample's `data` in another shape of as many elements."""
        return Dataset(self._core.reshape(shape=shape), self)

    def cast(self, dtype: DType) -> "Dataset":
        """With `data` converted as it is read. A value that does not fit makes a bad row."""
        return Dataset(self._core.cast(dtype=dtype), self, bools=self._bools - {"data"})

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

        It runs on a loader's workers, under the GIL, in every epoch unless `cache()` follows.
        `sample` maps names to NumPy's arrays. Unless `fields` says what is returned, it is tried
        on a few rows now. A DataError from it makes the row bad; any other reaches the loop.
        """
        places = self._places
        pack = self._packer(function, fields)

        def call(sample: _core.Sample) -> list[NDArray[Any]]:
            return pack(function(Sample(sample, places)))

        core = self._core.map(function=weakref.proxy(call), fields=pack.fields)
        return self._calling(core, call, pack.fields)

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
        return self._calling(core, call, pack.fields)

    def cache(self, *, progress: Progress = True) -> "Dataset":
        """Reads and decodes everything now, into RAM. A stream gains a size."""
        with reporting("caching", progress) as report:
            return Dataset(self._core.cache(progress=report), self, runs_python=False)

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
        bools = bools_among(self.schema)
        if "data" in bools and "label" not in self._places:
            bools.add("label")
        return Dataset(core, self, bools=bools)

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

        results = first_results(
            lambda row: function(Sample(self._core.read(row), self._places)), len(self)
        )
        return Packer(fields_like(results, self.schema), guessed=True)

    def _calling(self, core: _core.Dataset, call: object, written: Sequence[Field]) -> "Dataset":
        bools = self._bools - {field.name for field in written} | bools_among(written)
        return Dataset(core, self, functions=[call], runs_python=True, bools=bools)


def generator_for(seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(seed))


def cores_of(parts: Iterable[Dataset]) -> list[_core.Dataset]:
    for part in parts:
        if not isinstance(part, Dataset):
            raise TypeError(
                f"{type(part).__name__} is no stoker.Dataset. Make one with stoker.from_samples, "
                "from_arrays or from_arrow."
            )
    return [part._core for part in parts]


def bools_among(fields: Iterable[Field]) -> set[str]:
    return {field.name for field in fields if field.dtype == "bool"}
