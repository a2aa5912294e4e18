"""One data set from several."""

import builtins
from collections.abc import Iterable

from numpy.typing import ArrayLike

from stoker import _core
from stoker._dataset import Dataset, cores_of


def zip(left: Dataset, right: Dataset) -> Dataset:
    """Joins fields side by side. If both have `data`, and `right` no other, its becomes `label`."""
    core = _core.zip(*cores_of([left, right]))
    pairs = builtins.zip(core.schema(), left.schema + right.schema, strict=True)
    bools = {name for (name, _, _), field in pairs if field.dtype == "bool"}
    return Dataset(core, left, right, bools=bools)


def concat(parts: Iterable[Dataset]) -> Dataset:
    """Joins rows end to end. Fields, class names and vocabularies must agree."""
    parts = list(parts)
    return Dataset(_core.concat(cores_of(parts)), *parts)


def mix(parts: Iterable[Dataset], shares: ArrayLike) -> Dataset:
    """A concat that loaders draw from by `shares`, which need not add up to 1."""
    parts = list(parts)
    return Dataset(_core.mix(cores_of(parts), shares=shares), *parts)
