"""The keywords of each format. What is left out is guessed, and printing a data set says how."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from stoker._options import DType, Field, Path
from stoker._progress import Progress

Columns: TypeAlias = int | str | Sequence[int | str]
"""By name, or by number from 0. The last is -1."""
Pixels: TypeAlias = Literal["rgb", "grey", "stored"]


class Scanning(TypedDict, total=False):
    progress: Progress


class Typed(Scanning, total=False):
    dtype: DType
    """Of `data`. For columns, float32 unless set; for LMDB, what a Datum's bytes are."""
    shape: Sequence[int]
    """Of one sample's `data`."""


class Classed(Scanning, total=False):
    classes: Sequence[str]
    """Their names, in the order of their numbers. Unless set, those found, sorted."""


class Coloured(Scanning, total=False):
    pixels: Pixels
    """'rgb' unless set. 'stored' keeps palette indices, alpha and 16 bits."""
    bgr: bool
    """Blue, green, red, as Caffe has them."""


class PictureOptions(Classed, Coloured, total=False):
    root: Path
    """What the names in a list or table start from. Unless set, its own folder."""
    exif_orientation: bool
    """Turns a JPEG upright, as its camera asks."""


class MemberOptions(Scanning, total=False):
    data: str
    """The member, set or extension that holds the samples."""
    label: str | None
    """The same for the labels. None is for data without any."""


class TarOptions(PictureOptions, MemberOptions, total=False):
    pass


class ColumnOptions(Typed, Classed, total=False):
    label: Columns | None
    """Unless set, the column named label, class or target, else the last. None is for none."""
    data: Columns
    """Unless set, all the others."""
    categorical: Columns
    """They make the field `categories`: 1 + the place in a vocabulary, or 0 if it has none."""
    skip: Columns
    missing: float
    """Stands in for empty cells and nulls, which otherwise make bad rows."""
    vocabularies: Sequence[Sequence[str]]
    """One for each of `categorical`, as from Dataset.vocabularies."""
    label_dtype: DType


class CsvOptions(ColumnOptions, total=False):
    delimiter: str
    """A space means any run of spaces and tabs."""
    decimal: Literal[".", ","]
    header: bool
    skip_lines: int
    """Title lines before the header or the data."""
    index_column: bool
    """Whether column 0 only names the rows."""
    target_dtype: DType
    """Of labels that turn out to be real-valued; float32 unless set."""
    encoding: str
    comments: bool
    """Whether lines that start with # are skipped."""
    quotes: bool
    """Whether a double quote can enclose a cell."""


class TableOptions(ColumnOptions, PictureOptions, total=False):
    stream: bool
    """Reads forwards only, in little memory. Unless set, a table does so if it would not fit."""


class LmdbOptions(Typed, Coloured, total=False):
    database: str
    """A named sub-database."""
    key_filter: Callable[[bytes], object]
    """Only the records whose key this accepts are samples."""
    decoder: Callable[[bytes, bytes], Any]
    """For records of any other type: makes a sample of `fields` from a key and a value."""
    fields: Sequence[Field]


class OpenOptions(CsvOptions, TableOptions, LmdbOptions, total=False):
    pass
