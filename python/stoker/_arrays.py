"""Arrays and tables in memory as sources."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from stoker import _core, _joins
from stoker._dataset import Dataset, bools_among
from stoker._errors import DataError, OptionError
from stoker._format_options import TableOptions
from stoker._formats import opened
from stoker._options import Field
from stoker._samples import as_numbers, is_instance


def column_of(values: Any, name: str) -> Dataset:
    # NumPy is the way in for all but bfloat16, which it lacks.
    if is_instance(values, "torch", "Tensor") and str(values.dtype) == "torch.bfloat16":
        return Dataset(_core.from_dlpack(name, values.detach().resolve_neg().__dlpack__()))
    array = as_numbers(values, name)
    if not array.dtype.isnative or any(stride % array.itemsize for stride in array.strides):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    core = _core.from_dlpack(name, array.__dlpack__(max_version=(1, 0)))
    return Dataset(core, bools={name} if array.dtype == bool else None)


def from_arrays(**arrays: Any) -> Dataset:
    """One field for each keyword: `from_arrays(data=x, label=y)`. Samples lie along the first axis.

    NumPy's arrays and CPU tensors are not copied, whatever their strides, so they must not change
    while a loader uses them. Only what is of the other byte order, or strided by parts of an
    element, is copied.
    """
    if not arrays:
        raise OptionError("from_arrays has no arrays. Name them, as in data=x, label=y.")
    whole, *others = (column_of(values, name) for name, values in arrays.items())
    for column in others:
        if len(column) != len(whole):
            raise DataError(
                f"from_arrays: {column.schema[0].name!r} has {len(column)} samples, but "
                f"{whole.schema[0].name!r} has {len(whole)}. Check that samples lie along the "
                "first axis."
            )
        whole = _joins.zip(whole, column)
    return whole


def from_ragged(values: ArrayLike, offsets: ArrayLike, *, name: str = "data") -> Dataset:
    """Sequences that lie end to end in `values`, which is not copied if it is packed.

    `offsets` has the item at which each starts, and then the total.
    """

    def described(given: ArrayLike, field: str) -> tuple[Field, Any]:
        array = as_numbers(given, field)
        array = np.ascontiguousarray(array, array.dtype.name)
        return Field(field, array.dtype, array.shape[1:]), array

    items = described(values, name)
    core = _core.from_ragged(values=items, offsets=described(offsets, "offsets"))
    return Dataset(core, bools=bools_among(items[:1]))


def refuse_numbers_that_are_names(columns: list[Any], options: Mapping[str, Any]) -> None:
    """Only pandas has columns whose names are numbers."""
    for key in "label", "data", "categorical", "skip":
        for column in np.ravel(np.array(options.get(key, ()), object)):
            if (
                not isinstance(column, str)
                and column in columns
                and columns.index(column) != column
            ):
                raise OptionError(
                    f"{key}= has {column}, which is the place of one column and the name of "
                    f"another. Give names as strings, such as '{column}'."
                )


def from_arrow(table: Any, **options: Unpack[TableOptions]) -> Dataset:
    """From a table of pandas, polars or pyarrow, or anything else with `__arrow_c_stream__`.

    Columns are chosen as for `open_csv`, and copied to the fields `data`, `categories` and `label`.
    `missing` stands in for NaN too.
    """
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"A {type(table).__name__} has no __arrow_c_stream__. Give a table of pandas, polars "
            "or pyarrow; arrays go to from_arrays."
        )
    if is_instance(table, "pandas", "DataFrame"):
        refuse_numbers_that_are_names(list(table.columns), options)
    return opened(
        "arrow", options, lambda given: _core.from_arrow(table.__arrow_c_stream__(), **given)
    )
