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
    """True, the default, shows it on a terminal or in a notebook. A function gets (done, total)."""


class Typed(Scanning, total=False):
    dtype: DType
    """Of `data`. Unless set, float32 for columns; for LMDB, a Datum's bytes are uint8."""
    shape: Sequence[int]
    """Of one sample's `data`. Unless set, flat for columns; for LMDB, the first record's."""


class Classed(Scanning, total=False):
    classes: Sequence[str]
    """Their names, in the order of their numbers. Unless set, those found, sorted."""


class Coloured(Scanning, total=False):
    pixels: Pixels
    """'rgb' unless set; 'grey'; or 'stored', which keeps palette indices, alpha and 16 bits."""
    bgr: bool
    """Blue, green, red, as Caffe has them. False unless set."""


class PictureOptions(Classed, Coloured, total=False):
    root: Path
    """What the names in a list or table start from. Unless set, its own folder."""
    exif_orientation: bool
    """Turns a JPEG upright, as its camera asks. False unless set."""


class MemberOptions(Scanning, total=False):
    data: str
    """The member, set or extension that holds the samples. Guessed unless set."""
    label: str | None
    """The same for the labels. None is for data without any."""


class TarOptions(PictureOptions, MemberOptions, total=False):
    pass


class ColumnOptions(Typed, Classed, total=False):
    label: Columns | None
    """Unless set, the column named label, class or target, else the last. None is for none."""
    data: Columns
    """The columns of `data`, in this order. Unless set, all the others."""
    categorical: Columns
    """They make the field `categories`: 1 + the place in a vocabulary, or 0. None unless set."""
    skip: Columns
    """Columns to leave out. None unless set."""
    missing: float
    """Stands in for empty cells and nulls, in the label too. Unless set, they make bad rows."""
    vocabularies: Sequence[Sequence[str]]
    """One for each of `categorical`. Unless set, the names that are found, sorted."""
    label_dtype: DType
    """Unless set, int64 for classes, else `target_dtype`."""
    target_dtype: DType
    """Of labels that turn out to be real numbers; float32 unless set."""


class CsvOptions(ColumnOptions, total=False):
    delimiter: str
    """Between cells; guessed unless set. A space means any run of spaces and tabs."""
    decimal: Literal[".", ","]
    """Guessed unless set."""
    header: bool
    """Whether a line of names comes first; guessed unless set."""
    skip_lines: int
    """Lines of title before the header or the data; guessed unless set."""
    index_column: bool
    """Whether column 0 only names the rows; guessed unless set."""
    encoding: str
    """Any name that iconv knows. Unless set, UTF-8 or UTF-16, as the file looks."""
    comments: bool
    """Whether lines that start with # are skipped; guessed unless set."""
    quotes: bool
    """Whether a double quote can enclose a cell. Unless set, it can."""


class TableOptions(ColumnOptions, PictureOptions, total=False):
    stream: bool
    """Reads forwards only, in little memory. Unless set, a table does so if it would not fit."""


class LmdbOptions(Typed, Coloured, total=False):
    database: str
    """A named sub-database. Unless set, the main one, or the only one that has records."""
    key_filter: Callable[[bytes], object]
    """Only the records whose key this accepts are samples; all unless set."""
    decoder: Callable[[bytes, bytes], Any]
    """Makes a sample of `fields` from a key and a value. Unless set, the records are Caffe's."""
    fields: Sequence[Field]
    """What `decoder` returns. It is required with one."""


class OpenOptions(CsvOptions, TableOptions, LmdbOptions, total=False):
    pass
