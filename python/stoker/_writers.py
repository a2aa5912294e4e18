"""Each reads the data once, in order, and never leaves a partial file or changes a value."""

from stoker import _core
from stoker._dataset import Dataset, cores_of
from stoker._options import Path
from stoker._progress import Progress, reporting


def write(
    format: str,
    data: Dataset,
    path: Path,
    overwrite: bool,
    progress: Progress,
    labels: Path | None = None,
) -> None:
    (core,) = cores_of([data])
    with reporting("writing", progress) as report:
        _core.write(
            core, format=format, path=path, labels=labels, overwrite=overwrite, progress=report
        )


def write_csv(
    data: Dataset, path: Path, *, overwrite: bool = False, progress: Progress = True
) -> None:
    """A header, then a line for each sample, with the label last."""
    write("csv", data, path, overwrite, progress)


def write_npz(
    data: Dataset, path: Path, *, overwrite: bool = False, progress: Progress = True
) -> None:
    """One uncompressed member for each field."""
    write("npz", data, path, overwrite, progress)


def write_lmdb(
    data: Dataset, path: Path, *, overwrite: bool = False, progress: Progress = True
) -> None:
    """A folder of Caffe's Datums. Pictures of any sizes stay encoded."""
    write("lmdb", data, path, overwrite, progress)


def write_idx(
    data: Dataset,
    path: Path,
    labels: Path | None = None,
    *,
    overwrite: bool = False,
    progress: Progress = True,
) -> None:
    """MNIST's format: `data` goes to `path`, and `label` to `labels`."""
    write("idx", data, path, overwrite, progress, labels)


def write_vocabularies(data: Dataset, path: Path, *, overwrite: bool = False) -> None:
    """Saves `data.vocabularies` as JSON, so that other files can be numbered alike."""
    write("vocabularies", data, path, overwrite, False)
