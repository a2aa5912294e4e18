"""Arrays and tables in memory as sources."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from stoker import _core
from stoker._dataset import Dataset
from stoker._errors import DataError, OptionError
from stoker._format_options import TableOptions
from stoker._formats import opened
from stoker._options import Field
from stoker._samples import as_numbers, is_instance


def capsule_of(values: Any, name: str) -> object:
    # NumPy is the way in for all but bfloat16, which it lacks.
    if is_instance(values, "torch", "Tensor") and str(values.dtype) == "torch.bfloat16":
        return values.detach().resolve_neg().__dlpack__()
    array = as_numbers(values, name)
    if not array.dtype.isnative or any(stride % array.itemsize for stride in array.strides):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    return array.__dlpack__(max_version=(1, 0))


def from_arrays(**arrays: Any) -> Dataset:
    """One field for each keyword: `from_arrays(data=x, label=y)`. Samples lie along the first axis.

    NumPy's arrays and CPU tensors are not copied, whatever their strides, so they must not change
    while a loader uses them. Only what is of the other byte order, or strided by parts of an
    element, is copied.
    """
    if not arrays:
        raise OptionError("from_arrays has no arrays. Name them, as in data=x, label=y.")
    (first, whole), *others = (
        (name, _core.from_dlpack(name, capsule_of(values, name))) for name, values in arrays.items()
    )
    for name, column in others:
        if column.size() != whole.size():
            raise DataError(
                f"from_arrays: {name!r} has {column.size()} samples, but {first!r} has "
                f"{whole.size()}. Check that samples lie along the first axis."
            )
        whole = _core.zip(whole, column)
    return Dataset(whole)


def from_ragged(values: ArrayLike, offsets: ArrayLike, *, name: str = "data") -> Dataset:
    """Sequences that lie end to end in `values`, which is not copied if it is packed.

    `offsets` has the item at which each starts, and then the total.
    """

    def described(given: ArrayLike, field: str) -> tuple[Field, Any]:
        array = as_numbers(given, field)
        array = np.ascontiguousarray(array, array.dtype.name)
        return Field(field, array.dtype, array.shape[1:]), array

    return Dataset(
        _core.from_ragged(values=described(values, name), offsets=described(offsets, "offsets"))
    )


def from_arrow(table: Any, **options: Unpack[TableOptions]) -> Dataset:
    """From a table of pandas, polars or pyarrow, or anything else with `__arrow_c_stream__`.

    The chosen columns are copied. The options are those of `open_parquet`.
    """
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"A {type(table).__name__} has no __arrow_c_stream__. Give a table of pandas, polars "
            "or pyarrow; arrays go to from_arrays."
        )
    return opened(
        "arrow", options, lambda given: _core.from_arrow(table.__arrow_c_stream__(), **given)
    )
