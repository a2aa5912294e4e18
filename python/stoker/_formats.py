"""Files as sources."""

import difflib
import re
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from stoker import _core
from stoker._dataset import Dataset, bools_among
from stoker._errors import DoubtWarning, OptionError
from stoker._format_options import (
    CsvOptions,
    LmdbOptions,
    MemberOptions,
    OpenOptions,
    PictureOptions,
    Scanning,
    TableOptions,
    TarOptions,
)
from stoker._options import DType, Field, Path
from stoker._progress import reporting
from stoker._samples import Packer

KEYWORDS = {
    "any": OpenOptions.__optional_keys__,
    "csv": CsvOptions.__optional_keys__,
    "parquet": TableOptions.__optional_keys__,
    "arrow": TableOptions.__optional_keys__,
    "lmdb": LmdbOptions.__optional_keys__,
    "npz": MemberOptions.__optional_keys__,
    "hdf5": MemberOptions.__optional_keys__,
    "tar": TarOptions.__optional_keys__,
    "pictures": PictureOptions.__optional_keys__,
    "cifar": Scanning.__optional_keys__ | {"classes"},
}
KEYWORDS["csv stream"] = KEYWORDS["csv"]

# By a word in the start of a description, the first that is there.
FORMATS = {"tar": "tar", "picture": "pictures", "text": "csv"} | {
    word: word.lower() for word in ("Parquet", "Arrow", "LMDB", "npz", "HDF5", "CIFAR")
}


def for_core(options: Mapping[str, Any], functions: list[object]) -> dict[str, Any]:
    """Gives each meaning of a keyword a name of its own. `functions` must be kept alive."""
    given = dict(options)
    if given.get("label", 0) is None:
        given |= {"label": [], "label_name": ""}
    for key in "data", "label":
        if isinstance(given.get(key), str):
            given[f"{key}_name"] = given[key]
    if isinstance(given.get("classes"), int):
        given["class_count"] = given.pop("classes")
    if decoder := given.get("decoder"):
        pack = Packer(given.get("fields") or (), guessed=False)
        functions.append(lambda key, value: pack(decoder(key, value)))
        given["decoder"] = weakref.proxy(functions[-1])
    return given


def refuse_idle(options: Mapping[str, Any], format: str, title: str) -> None:
    """An option that is ignored would let data be misread."""
    for key, value in options.items():
        if value is None or key == "progress":
            continue
        if key not in KEYWORDS.get(format, ()) and (key, format) != ("stream", "csv"):
            raise OptionError(f"{key}= has no meaning for {title}. Leave it out.")
        wanted = None
        if key == "data" and isinstance(value, list | tuple) and not value:
            wanted = "at least one column"
        elif key in ("data", "label") and format in ("npz", "hdf5", "tar"):
            wanted = None if isinstance(value, str) else "one name"
        elif key == "classes" and isinstance(value, int) != (format == "cifar"):
            wanted = "their number" if format == "cifar" else "a list of their names"
        if wanted:
            raise OptionError(f"{key}= is {value!r}. For {title}, give {wanted}.")


def opened(
    format: str,
    options: Mapping[str, Any],
    make: Callable[[dict[str, Any]], _core.Dataset],
    stacklevel: int = 3,
) -> Dataset:
    """Checks the options, calls `make` with them, and voices the doubts."""
    known = KEYWORDS.get(format, Scanning.__optional_keys__)
    for key in options.keys() - known - ({"label"} if options.get("label", 0) is None else set()):
        like = difflib.get_close_matches(key, known, 1)
        advice = f"Did you mean {like[0]}=?" if like else f"There are {', '.join(sorted(known))}."
        raise TypeError(f"There is no option {key}= here. {advice}")
    if format != "any":
        refuse_idle(options, format, format)
    functions: list[object] = []
    with reporting("opening", options.get("progress", True)) as report:
        data = Dataset(
            make(for_core(options, functions) | {"progress": report}),
            functions=functions,
            bools=bools_among(options.get("fields") or ()),
        )
    if format == "any":
        title = repr(data).partition("\n")[0]
        words = re.split(r' "| standard input', title)[0]
        found = next((name for word, name in FORMATS.items() if word in words), "other")
        refuse_idle(options, found, title)
    for doubt in data.doubts:
        warnings.warn(doubt, DoubtWarning, stacklevel)
    if options.get("label", 0) is None and any(field.name == "label" for field in data.schema):
        return data.select(*(field.name for field in data.schema if field.name != "label"))
    return data


def open_as(format: str, path: Path, options: Mapping[str, Any]) -> Dataset:
    if hasattr(path, "__arrow_c_stream__"):
        raise TypeError(f"A {type(path).__name__} is no path. Open it with stoker.from_arrow.")
    return opened(format, options, lambda given: _core.open(format=format, path=path, **given), 4)


def open(path: Path, **options: Unpack[OpenOptions]) -> Dataset:
    """Opens a file or folder of any format that Stoker reads, going by its content.

    The options are those of the format's own function, such as `open_csv`, and one that has no
    meaning for what is found is an error. `label=None` is for data without labels, and
    `stream=True` reads text or a table forwards only. "-" is standard input.

    Print the result to see every guess. What may well be misread gives a DoubtWarning.
    """
    return open_as("any", path, options)


def open_csv(path: Path, **options: Unpack[CsvOptions]) -> Dataset:
    """Indexes a text file, which may be gzipped, so that it can be read in any order.

    `label`, `data`, `categorical` and `skip` choose columns, by name or by number from 0. Unless
    set, the label is the column named label, class or target, else the last; the data is all the
    others. `missing` stands in for empty cells, which otherwise make bad rows. For a test file,
    give the training file's `classes` and `vocabularies`. How the file is written is guessed, and
    printing the result shows each guess with its keyword.
    """
    return open_as("csv", path, options)


def stream_csv(path: Path, **options: Unpack[CsvOptions]) -> Dataset:
    """As `open_csv`, but forwards only and in constant memory, from a file or a pipe.

    Text labels need `classes`, and categorical columns `vocabularies`.
    """
    return open_as("csv stream", path, options)


def open_parquet(path: Path, **options: Unpack[TableOptions]) -> Dataset:
    """A Parquet file, a folder of parts, or a pattern such as "train-{0..3}.parquet".

    Columns are chosen as for `open_csv`, and pictures read as by `open_pictures`. `stream` says
    whether rows are decoded as they are read, or all now. It needs a build with Apache Arrow;
    `from_arrow` does not.
    """
    return open_as("parquet", path, options)


def open_arrow(path: Path, **options: Unpack[TableOptions]) -> Dataset:
    """As `open_parquet`, for Arrow files and streams, and Hugging Face's `save_to_disk`."""
    return open_as("arrow", path, options)


def open_pictures(path: Path, **options: Unpack[PictureOptions]) -> Dataset:
    """Class folders, a plain folder, a list of "name label" lines, or one picture.

    They are decoded to RGB unless `pixels` says otherwise, and may have any sizes. For a test
    folder, give the training folder's class names as `classes`.
    """
    return open_as("pictures", path, options)


def open_tar(path: Path, **options: Unpack[TarOptions]) -> Dataset:
    """WebDataset shards: a tar file, a folder of them, or a pattern such as "a-{00..63}.tar".

    `data` and `label` choose members by extension. The rest is as for `open_pictures`.
    """
    return open_as("tar", path, options)


def open_lmdb(path: Path, **options: Unpack[LmdbOptions]) -> Dataset:
    """A database of Caffe's Datums or Caffe2's TensorProtos.

    For records of any other type, give `fields` and a `decoder(key, value)`, which returns a sample
    as for `from_samples`. With `pixels`, encoded pictures keep their own sizes.
    """
    return open_as("lmdb", path, options)


def open_npy(path: Path) -> Dataset:
    """The field `data`, with samples along the first axis."""
    return open_as("npy", path, {})


def open_npz(path: Path, **options: Unpack[MemberOptions]) -> Dataset:
    """`data` and `label` name the members. Unless set, they are guessed from the usual names."""
    return open_as("npz", path, options)


def open_hdf5(path: Path, **options: Unpack[MemberOptions]) -> Dataset:
    """An HDF5 file, or a text list of them. `data` and `label` name sets, as "train/images"."""
    return open_as("hdf5", path, options)


def open_cifar(path: Path, *, classes: int | None = None) -> Dataset:
    """One file of CIFAR's binary version. `classes` is 10, 100, or 20 for the coarse labels."""
    return open_as("cifar", path, {"classes": classes})


def open_tokens(path: Path) -> Dataset:
    """llm.c's file, a token a row; or Megatron's pair of files, a sequence a row."""
    return open_as("tokens", path, {})


def open_idx(path: Path, labels: Path | None = None) -> Dataset:
    """MNIST's format, which may be gzipped. With `labels`, pictures gain a channel: (1, 28, 28)."""
    return opened("idx", {}, lambda _: _core.open_idx(path=path, labels=labels))


def open_raw(path: Path, dtype: DType, shape: Sequence[int] = (), *, offset: int = 0) -> Dataset:
    """A little-endian array with no header, from byte `offset` on. `shape` is that of one row."""
    field = Field("data", dtype, shape)
    return opened("raw", {}, lambda _: _core.open_raw(path=path, field=field, offset=offset))


def read_vocabularies(path: Path) -> list[list[str]]:
    """What `write_vocabularies` has saved, for the option `vocabularies`."""
    return _core.read_vocabularies(path=path)


def read_caffe_mean(path: Path) -> NDArray[np.float64]:
    """The values of Caffe's mean.binaryproto, for a Transform's `mean`."""
    return np.frombuffer(_core.read_caffe_mean(path=path))
