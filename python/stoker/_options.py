"""Fields and transforms. A loader checks them, against its data."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from stoker import _core

Path: TypeAlias = str | bytes | os.PathLike[str]
DType: TypeAlias = Any
"""A name such as 'float32' or 'f32', or a dtype of NumPy, PyTorch or JAX."""
Layout: TypeAlias = Literal["chw", "hwc"]
Filter: TypeAlias = Literal["bilinear", "bicubic", "nearest"]


@dataclass(frozen=True)
class Field:
    """One named part of every sample.

    Args:
        name: As batches and samples are indexed by.
        dtype: Of its elements. It is kept under NumPy's name, such as "float32" or "bool".
        shape: Of one sample. None varies: (None, ...) is a sequence, and (channels, None, None) a
            picture of any size.
    """

    name: str
    dtype: DType
    shape: Sequence[int | None] = ()

    def __post_init__(self) -> None:
        is_bool = str(getattr(self.dtype, "__name__", self.dtype)) in ("bool", "torch.bool")
        object.__setattr__(self, "dtype", "bool" if is_bool else _core.dtype_name(dtype=self.dtype))
        extents = (None if extent == -1 else extent for extent in self.shape)
        object.__setattr__(self, "shape", tuple(extents))


@dataclass(frozen=True)
class Resize:
    """A new size for pictures, in pixels. Give `height` and `width`, or `short_side`.

    Args:
        height: In pixels.
        width: In pixels.
        short_side: In pixels. It keeps the proportions, with the long side rounded down.
        random: Resizes a random part, as torchvision's RandomResizedCrop.
        area: With `random`: the part's least and greatest share of the picture.
        ratio: The same for its width over its height.
        filter: As Pillow's. If None, "bilinear"; but "nearest" for what may be a mask.
    """

    height: int = 0
    width: int = 0
    _: KW_ONLY
    short_side: int = 0
    random: bool = False
    area: tuple[float, float] = (0.08, 1)
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    filter: Filter | None = None


@dataclass(frozen=True)
class Crop:
    """Cuts a window from a picture. A side of 0 stays as it is.

    Args:
        height: In pixels.
        width: In pixels. If None, the same as `height`.
        pad: Pixels of zeros that are first added on every side.
        random: Anywhere, rather than in the centre.
    """

    height: int = 0
    width: int | None = None
    _: KW_ONLY
    pad: int = 0
    random: bool = False

    def __post_init__(self) -> None:
        if self.width is None:
            object.__setattr__(self, "width", self.height)


@dataclass(frozen=True)
class Padding:
    """How one field's sequences make a batch, which gains their lengths as NAME_length.

    Args:
        length: Items in every row. If 0, as many as the batch's longest has.
        multiple: The longest is rounded up to a multiple of so many items.
        value: What is padded with.
        truncate: Cuts the end off what is too long. If not, that is a bad row.
        none: The rows lie end to end, and NAME_offsets takes the place of the lengths.
        max_length: In place of `length`: a limit in items that nothing is padded to; none if 0.
    """

    length: int = 0
    _: KW_ONLY
    multiple: int = 1
    value: float = 0
    truncate: bool = False
    none: bool = False
    max_length: int = 0


@dataclass(frozen=True)
class Transform:
    """What happens to one field on its way into a batch: resize, crop, flip, (x - mean) * scale.

    It needs no GIL. Random choices depend only on seed, epoch and position, so fields of one size
    move together.

    Args:
        field: The stored field that it applies to.
        dtype: Of the output. If None, as stored; but with `mean`, `scale` or `one_hot`, float32
            unless float64 is stored.
        mean: Subtracted, in stored units, so from 0 to 255 for most pictures. One value, one for
            each channel, or one for each stored element; 0 if None.
        scale: Multiplied by, and given as `mean` is; 1 if None. For a deviation, give its inverse.
        resize: It comes first. Pictures of different sizes need this or a crop.
        crop: It comes after the resize.
        flip: Mirrors left to right, half of the time.
        layout: Of the output. If None, as stored.
        stored_layout: How samples are stored. If None, "chw"; but where it matters, that is an
            error for 32x32x3.
        one_hot: If positive, turns an integer label into this many values.
        padding: For a sequence. If None, it is padded with zeros to the batch's longest.
        output: The name in the batch; `field` if None. With several, a field gives several views.
    """

    field: str = "data"
    _: KW_ONLY
    dtype: DType | None = None
    mean: ArrayLike | None = None
    scale: ArrayLike | None = None
    resize: Resize | None = None
    crop: Crop | None = None
    flip: bool = False
    layout: Layout | None = None
    stored_layout: Layout | None = None
    one_hot: int = 0
    padding: Padding | None = None
    output: str | None = None
