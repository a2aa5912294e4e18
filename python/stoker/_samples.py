"""Between Python's values and the fields of one sample."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stoker import _core
from stoker._errors import DataError, OptionError
from stoker._options import Field

ROWS_TO_LEARN_FROM = 8


class Sample(Mapping[str, Any]):
    """Fields by name. Each is copied, and a picture decoded, when it is first asked for."""

    def __init__(self, core: _core.Sample, fields: Mapping[str, tuple[int, Field]]) -> None:
        self._core = core
        self._fields = fields
        self._values: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            if name not in self._fields:
                raise KeyError(f"the sample has no field {name!r}. It has {list(self)}.")
            index, field = self._fields[name]
            values, shape = self._core.get(index)
            array: NDArray[Any]
            if field.dtype == "bfloat16":  # which NumPy lacks
                array = (np.frombuffer(values, np.uint16).astype(np.uint32) << 16).view(np.float32)
            else:
                array = np.frombuffer(values, field.dtype)
            self._values[name] = array.reshape(shape) if shape else array[0]
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return repr(dict(self))


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def as_numbers(value: Any, name: str) -> NDArray[Any]:
    """Shares memory where it can."""
    if type(value) is not np.ndarray:
        if np.ma.is_masked(value):
            raise OptionError(f"{name!r} has masked values, which would be read. Fill them first.")
        if is_instance(value, "torch", "Tensor"):
            value = value.detach().resolve_neg()
        elif is_instance(value, "PIL.Image", "Image"):
            value = np.moveaxis(np.atleast_3d(np.asarray(value)), 2, 0)
            if value.dtype == bool:
                value = value.view(np.uint8) != 0  # Pillow's True is 255
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise OptionError(
            f"{name!r} is not an array of numbers on the host ({error}). Make it one; several "
            "fields go in a tuple or a dict."
        ) from error
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        kind = array.dtype if array.ndim > 0 else type(value).__name__
        raise OptionError(
            f"{name!r} holds {kind}, and a field holds integers or floats. Turn it into numbers, "
            "or leave it out."
        )
    return array


def by_name(result: Any, names: Sequence[str] | None = None) -> Mapping[str, Any]:
    """The fields in what a user's function has returned."""
    if isinstance(result, Mapping):
        return result
    if hasattr(result, "_asdict"):
        return dict(result._asdict())
    values = result if isinstance(result, tuple) else (result,)
    if names is None:
        names = ["data", "label", *(f"field{i}" for i in range(2, len(values)))][: len(values)]
    if len(values) != len(names):
        raise OptionError(f"a sample has {len(values)} parts, but the fields are {list(names)}.")
    return dict(zip(names, values, strict=True))


def first_results(read: Callable[[int], Any], size: int) -> list[Any]:
    """What `read` gives for the first few rows that are not bad."""
    results: list[Any] = []
    error = DataError("There are no samples to learn the fields from. Set fields=.")
    for row in range(min(size, 100)):
        try:
            results.append(read(row))
        except DataError as bad:
            error = bad
        if len(results) == ROWS_TO_LEARN_FROM:
            break
    if not results:
        raise error
    return results


def fields_like(results: Sequence[Any], before: Sequence[Field] = ()) -> tuple[Field, ...]:
    """Those of the first. They vary where the others differ, or a field that they replace did."""
    first, *others = (by_name(result) for result in results)
    fields = []
    for name, value in first.items():
        array = as_numbers(value, name)
        old = next((field.shape for field in before if field.name == name), ())
        varying = {
            axis for axis, extent in enumerate(old) if extent is None and len(old) == array.ndim
        }
        for other in others:
            shape = as_numbers(other.get(name, value), name).shape
            if len(shape) == array.ndim:
                varying.update(np.flatnonzero(np.not_equal(shape, array.shape)).tolist())
        if is_instance(value, "PIL.Image", "Image") or (
            array.ndim == 3 and varying and 0 not in varying
        ):
            varying = {1, 2}
        extents = [None if axis in varying else extent for axis, extent in enumerate(array.shape)]
        fields.append(Field(name, array.dtype.name, extents))
    return tuple(fields)


class Packer:
    """Makes an array for each field, as the compiled module takes them, and changes no value."""

    def __init__(self, fields: Sequence[Field], *, guessed: bool) -> None:
        for field in fields:
            if not isinstance(field, Field):
                raise TypeError(f"fields= has {field!r}. Give a list of stoker.Field.")
            if field.dtype == "bfloat16":
                raise OptionError(
                    f"NumPy has no bfloat16 for {field.name!r}. Make it float32, and set dtype= in "
                    "its Transform."
                )
        self.fields = tuple(fields)
        self.names = [field.name for field in fields]
        self.dtypes = [np.dtype(field.dtype) for field in fields]
        self.guessed = guessed

    def __call__(self, result: Any) -> list[NDArray[Any]]:
        values = by_name(result, self.names)
        if len(values) != len(self.names) or any(name not in values for name in self.names):
            raise OptionError(
                f"a sample has {list(values)}, but the fields are {self.names}. Return exactly "
                "those, and with fields= declare all."
            )
        return [
            self.packed(as_numbers(values[field.name], field.name), field, dtype)
            for field, dtype in zip(self.fields, self.dtypes, strict=True)
        ]

    def packed(self, array: NDArray[Any], field: Field, dtype: np.dtype[Any]) -> NDArray[Any]:
        if array.shape != field.shape and not fits(array.shape, field.shape):
            raise OptionError(
                f"{field.name!r} has the shape {array.shape}, but {self.source()} {field.shape}. "
                "If it varies, give from_samples, map or the like fields=[stoker.Field(...)]: "
                "(None, ...) is a sequence, and (channels, None, None) a picture."
            )
        if array.dtype == dtype:
            return np.asarray(array, order="C")
        with np.errstate(all="ignore"):
            converted = array.astype(dtype, order="C")
        may_round = dtype.kind == "f" and not self.guessed
        same = np.isfinite(converted) if may_round else converted == array
        if not np.all(same | ~np.isfinite(array) if dtype.kind == "f" else same):
            raise OptionError(
                f"{field.name!r} has a value of {array.dtype} that {dtype} cannot hold, and "
                f"{self.source()} that. Give a wider dtype in fields=."
            )
        return converted

    def source(self) -> str:
        return "the first sample had" if self.guessed else "its field has"


def fits(shape: Sequence[int], wanted: Sequence[int | None]) -> bool:
    return len(shape) == len(wanted) and all(
        want in (None, extent) for extent, want in zip(shape, wanted, strict=True)
    )
