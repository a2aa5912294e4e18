"""Feeds minibatches to training loops, with threads in place of worker processes.

Open a data set, and loop over a loader of it::

    data = stoker.open("train.csv", label="price")
    for x, y in stoker.Loader(data, batch_size=256, framework="torch"):
        ...
"""

from stoker._arrays import from_arrays, from_arrow, from_ragged
from stoker._core import version as _version
from stoker._dataset import Dataset
from stoker._errors import DataError, DeviceError, DoubtWarning, Error, OptionError, RowError
from stoker._formats import open as open
from stoker._formats import (
    open_arrow,
    open_cifar,
    open_csv,
    open_hdf5,
    open_idx,
    open_lmdb,
    open_npy,
    open_npz,
    open_parquet,
    open_pictures,
    open_raw,
    open_tar,
    open_tokens,
    read_caffe_mean,
    read_vocabularies,
    stream_csv,
)
from stoker._joins import concat, mix
from stoker._joins import zip as zip
from stoker._loader import Loader
from stoker._measures import balanced_weights, standardize
from stoker._options import Crop, Field, Padding, Resize, Transform
from stoker._own_code import from_iterable, from_samples
from stoker._reports import Plan, Position, Stats
from stoker._shard import Shard
from stoker._writers import write_csv, write_idx, write_lmdb, write_npz, write_vocabularies

__version__ = _version

# `open` and `zip` are public too, but `import *` must not hide Python's own.
__all__ = [
    "Crop",
    "DataError",
    "Dataset",
    "DeviceError",
    "DoubtWarning",
    "Error",
    "Field",
    "Loader",
    "OptionError",
    "Padding",
    "Plan",
    "Position",
    "Resize",
    "RowError",
    "Shard",
    "Stats",
    "Transform",
    "balanced_weights",
    "concat",
    "from_arrays",
    "from_arrow",
    "from_iterable",
    "from_ragged",
    "from_samples",
    "mix",
    "open_arrow",
    "open_cifar",
    "open_csv",
    "open_hdf5",
    "open_idx",
    "open_lmdb",
    "open_npy",
    "open_npz",
    "open_parquet",
    "open_pictures",
    "open_raw",
    "open_tar",
    "open_tokens",
    "read_caffe_mean",
    "read_vocabularies",
    "standardize",
    "stream_csv",
    "write_csv",
    "write_idx",
    "write_lmdb",
    "write_npz",
    "write_vocabularies",
]

# Tracebacks and pickles then have the names that will stay.
for _name in *__all__, "open", "zip":
    globals()[_name].__module__ = __name__
