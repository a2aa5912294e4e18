"""Fields and transforms. A loader checks them, against its data."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from stoker import _core

Path: TypeAlias = str | bytes | os.PathLike[str]
DType: TypeAlias = Any
"""'u8' to 'f64', which count bits; or 'float32' and so on; or a dtype of NumPy, PyTorch or JAX."""
Layout: TypeAlias = Literal["chw", "hwc"]
Filter: TypeAlias = Literal["bilinear", "bicubic", "nearest"]


@dataclass(frozen=True)
class Field:
    """One named part of every sample."""

    name: str
    dtype: DType
    """It is kept under NumPy's name, such as 'float32'."""
    shape: Sequence[int | None] = ()
    """Of one sample. None varies: (None, ...) is a sequence, (channels, None, None) a picture."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", _core.dtype_name(dtype=self.dtype))
        extents = (None if extent == -1 else extent for extent in self.shape)
        object.__setattr__(self, "shape", tuple(extents))


@dataclass(frozen=True)
class Resize:
    """A new size for pictures, in pixels. Give `height` and `width`, or `short_side`."""

    height: int = 0
    width: int = 0
    _: KW_ONLY
    short_side: int = 0
    """Keeps the proportions. The long side is rounded down."""
    random: bool = False
    """Of a random part, as torchvision's RandomResizedCrop."""
    area: tuple[float, float] = (0.08, 1)
    """The part's least and greatest share of the picture."""
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    """The same for its width over its height."""
    filter: Filter | None = None
    """As Pillow's. If None, bilinear; but nearest for what may be a mask."""


@dataclass(frozen=True)
class Crop:
    """Cuts a window from a picture. A side of 0 stays as it is."""

    height: int = 0
    width: int = 0
    _: KW_ONLY
    pad: int = 0
    """Zeros that are first added on every side."""
    random: bool = False
    """Anywhere, rather than in the centre."""


@dataclass(frozen=True)
class Padding:
    """How sequences make a batch, which gains their lengths as NAME_length."""

    length: int = 0
    """Items in every row. If 0, as many as the batch's longest has."""
    _: KW_ONLY
    multiple: int = 1
    """The longest is rounded up to a multiple of this."""
    value: float = 0
    truncate: bool = False
    """Cuts the end off what is too long. If not, that is a bad row."""
    none: bool = False
    """The rows lie end to end, and NAME_offsets takes the place of the lengths."""
    max_length: int = 0
    """In place of `length`: a limit that nothing is padded to."""


@dataclass(frozen=True)
class Transform:
    """What happens to one field on its way into a batch: resize, crop, flip, (x - mean) * scale.

    It needs no GIL. Random choices depend only on seed, epoch and position, so fields of one size
    move together.
    """

    field: str = "data"
    _: KW_ONLY
    dtype: DType | None = None
    """If None, as stored; but float32 (float64 for float64) with `mean`, `scale` or `one_hot`."""
    mean: ArrayLike | None = None
    """One value, one for each channel, or one for each stored element. So is `scale`."""
    scale: ArrayLike | None = None
    resize: Resize | None = None
    crop: Crop | None = None
    flip: bool = False
    """Mirrors left to right, half of the time."""
    layout: Layout | None = None
    """Of the output. If None, as stored."""
    stored_layout: Layout | None = None
    """If None, 'chw'; but where it matters, that is an error for a shape such as 32x32x3."""
    one_hot: int = 0
    """Turns an integer label into this many values."""
    padding: Padding | None = None
    output: str | None = None
    """The name in the batch. With several, a field gives several views."""
