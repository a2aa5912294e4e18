"""The contestants written in Python. compare.py starts one, and reads one line of JSON.

usage: python_peers.py PEER time|digest WORKLOAD PATH
"""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from ffcv_peer import ffcv_batches
from picture_peers import Batches, dali_folder, mlx_folder, torchvision_folder
from sequence_peers import numpy_padded, numpy_windows
from stoker_peer import stoker_loader
from workloads import DEVIATION, MEAN, PAD, WORKLOADS, PurePython, Workload, arrays_in

SCALE = np.float32(1 / 256)
RANDOM = np.random.default_rng()


class Job(NamedTuple):
    work: Workload
    path: str
    data: Any
    labels: Any

    def row_batches(self) -> list[Any]:
        rows = self.work.rows
        order = RANDOM.permutation(rows) if self.work.shuffled else np.arange(rows)
        return list(np.split(order, range(self.work.batch_size, rows, self.work.batch_size)))


# Each peer is an endless run of batches, epoch after epoch.


def numpy_take(job: Job) -> Batches:
    while True:
        for rows in job.row_batches():
            data = job.data.take(rows, 0)
            yield (data * SCALE if job.work.name == "memory" else data), job.labels.take(rows)


def numpy_augment(job: Job) -> Batches:
    mean = np.array(MEAN, np.float32)[:, None, None]
    scale = 1 / np.array(DEVIATION, np.float32)[:, None, None]
    canvas = np.zeros((job.work.batch_size, 3, 32 + 2 * PAD, 32 + 2 * PAD), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(canvas, (32, 32), axis=(2, 3))
    while True:
        for rows in job.row_batches():
            count = len(rows)
            canvas[:count, :, PAD:-PAD, PAD:-PAD] = job.data.take(rows, 0)
            corners = RANDOM.integers(2 * PAD + 1, size=(2, count))
            crops = windows[np.arange(count), :, corners[0], corners[1]]
            crops[::2] = crops[::2, ..., ::-1]  # the rows are in random order already
            data = crops - mean
            data *= scale
            yield data, job.labels.take(rows)


def numpy_by_workload(job: Job) -> Batches:
    if job.work.name == "tokens":
        return numpy_windows(job.path, job.work.shape[0], job.row_batches)
    if job.work.name == "ragged":
        return numpy_padded(job.path, job.work.rows, job.row_batches)
    return numpy_augment(job)


def polars_by_workload(job: Job) -> Batches:
    import polars

    if job.work.name != "parquet":
        yield from from_table(read_polars)(job)
    frame = polars.read_parquet(job.path)
    data = frame.select(polars.exclude("label").cast(polars.Float32)).to_numpy(order="c")
    yield from numpy_take(job._replace(data=data, labels=frame["label"].to_numpy()))


def torch_index(job: Job) -> Batches:
    import torch

    data, labels = torch.from_numpy(job.data), torch.from_numpy(job.labels)
    while True:
        for rows in torch.randperm(len(data)).split(job.work.batch_size):
            batch = data.index_select(0, rows)
            yield (batch / 256 if job.work.name == "memory" else batch), labels[rows]


def torch_loader(job: Job) -> Batches:
    import torch

    torch.set_num_threads(1)
    tensors = torch.utils.data.TensorDataset(*map(torch.from_numpy, (job.data, job.labels)))
    options: dict[str, Any] = {"dataset": tensors}
    if job.work.name == "python-code":  # only here are its processes worth their cost
        samples = PurePython(job.data, job.labels)
        options = {"dataset": samples, "num_workers": 2, "persistent_workers": True}
    loader = torch.utils.data.DataLoader(batch_size=job.work.batch_size, shuffle=True, **options)
    while True:
        for data, labels in loader:
            yield (data / 256 if job.work.name == "memory" else data), labels


def stoker_to(framework: Literal["numpy", "torch"]) -> Callable[[Job], Batches]:
    def batches(job: Job) -> Batches:
        loader = stoker_loader(job.work, job.path, job.data, job.labels, framework)
        while True:
            yield from loader

    return batches


def py_lmdb(job: Job) -> Batches:
    import lmdb
    from google.protobuf import descriptor_pb2, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="datum.proto")
    fields = file.message_type.add(name="Datum").field
    fields.add(name="data", number=4, type="TYPE_BYTES")
    fields.add(name="label", number=5, type="TYPE_INT32")
    parse = message_factory.GetMessages([file])["Datum"].FromString

    transaction = lmdb.open(job.path, readonly=True, lock=False).begin()
    while True:
        cursor = transaction.cursor().iternext(keys=False)
        for rows in job.row_batches():
            if job.work.shuffled:
                datums = [parse(transaction.get(b"%08d" % row)) for row in rows.tolist()]
            else:
                datums = [parse(next(cursor)) for _ in range(len(rows))]
            pixels = np.frombuffer(b"".join([datum.data for datum in datums]), np.uint8)
            yield pixels * SCALE, np.array([datum.label for datum in datums])


def dali(job: Job) -> Batches:
    """On the CPU. Its LMDB reader shuffles only within a window."""
    from nvidia.dali import Pipeline, fn, types

    if job.work.name in JPEG:
        yield from dali_folder(job.work, job.path)

    def gathered() -> Batches:
        while True:
            for rows in job.row_batches():
                yield job.data.take(rows, 0), job.labels.take(rows)[:, None]

    pipeline = Pipeline(job.work.batch_size, num_threads=2, device_id=None)
    with pipeline:
        if job.data is None:
            data, labels = fn.readers.caffe(path=job.path, random_shuffle=job.work.shuffled)
        else:
            data, labels = fn.external_source(gathered(), num_outputs=2, layout=["CHW", ""])
        if job.work.name == "augment":
            corner = fn.random.uniform(values=[*range(-PAD, PAD + 1)], shape=2, dtype=types.INT32)
            data = fn.slice(
                data, start=corner, shape=[32, 32], axes=[1, 2], out_of_bounds_policy="pad"
            )
            flip = fn.random.coin_flip()
            data = fn.crop_mirror_normalize(data, mirror=flip, mean=MEAN, std=DEVIATION)
        else:
            data = data * (1 / 256)
        pipeline.set_outputs(data, labels)
    pipeline.build()
    while True:
        data, labels = pipeline.run()
        yield data.as_tensor(), labels.as_tensor()


def from_table(read: Callable[[Job], Any]) -> Callable[[Job], Batches]:
    """A peer that reads the whole file for each epoch."""

    def batches(job: Job) -> Batches:
        while True:
            for part in np.split(read(job), job.work.rows // job.work.batch_size):
                yield np.multiply(part[:, :-1], SCALE, order="C"), part[:, -1].astype(np.int64)

    return batches


def read_pandas(job: Job) -> Any:
    import pandas

    options = {"sep": job.work.delimiter, "dtype": job.work.dtype, "na_filter": False}
    return pandas.read_csv(job.path, header=None, **options).to_numpy()


def read_polars(job: Job) -> Any:
    import polars

    dtype = polars.UInt8 if job.work.dtype == "uint8" else polars.Float32
    schema = dict.fromkeys(map(str, range(785)), dtype)
    frame = polars.read_csv(job.path, has_header=False, separator=job.work.delimiter, schema=schema)
    return frame.to_numpy(order="c")


def read_pyarrow(job: Job) -> Any:
    from pyarrow import csv

    schema = dict.fromkeys(map(str, range(785)), job.work.dtype)
    table = csv.read_csv(
        job.path,
        csv.ReadOptions(column_names=list(schema), block_size=8 << 20),
        csv.ParseOptions(delimiter=job.work.delimiter),
        csv.ConvertOptions(column_types=schema, null_values=[]),
    )
    return np.concatenate([block.to_tensor().to_numpy() for block in table.to_batches()])


class Peer(NamedTuple):
    batches: Callable[[Job], Batches]
    modules: str
    workloads: str


TEXT, JPEG = "csv-int text-18e csv-6g", "jpeg-train jpeg-val"
PEERS = {
    "Stoker to NumPy": Peer(stoker_to("numpy"), "stoker", "memory tabular jpeg-train"),
    "Stoker to PyTorch": Peer(
        stoker_to("torch"), "stoker torch", "memory tabular jpeg-train python-code"
    ),
    "NumPy take": Peer(numpy_take, "numpy", "memory tabular"),
    "NumPy": Peer(numpy_by_workload, "numpy", "augment tokens ragged"),
    "torch index_select": Peer(torch_index, "torch", "memory tabular"),
    "DataLoader": Peer(torch_loader, "torch", "memory tabular python-code"),
    "py-lmdb": Peer(py_lmdb, "lmdb google.protobuf.message_factory", "lmdb-seq lmdb-shuffled"),
    "DALI": Peer(dali, "nvidia.dali", f"memory lmdb-seq lmdb-shuffled augment {JPEG}"),
    "torchvision": Peer(lambda job: torchvision_folder(job.work, job.path), "torchvision", JPEG),
    "FFCV": Peer(lambda job: ffcv_batches(job.work, Path(job.path)), "ffcv", f"augment {JPEG}"),
    "mlx-data": Peer(lambda job: mlx_folder(job.work, job.path), "mlx.data", JPEG),
    "pandas": Peer(from_table(read_pandas), "pandas", TEXT),
    "polars": Peer(polars_by_workload, "polars", f"{TEXT} parquet"),
    "pyarrow": Peer(from_table(read_pyarrow), "pyarrow pyarrow.csv", TEXT),
}


def digest(epoch: Iterable[tuple[Any, Any]], work: Workload) -> list[float]:
    """Sums that ignore the order of samples, but tie each value to its place and its label."""
    sums = np.zeros(3)
    for batch in epoch:
        labels = np.asarray(batch[1])
        labels = labels[:, 0] if work.name == "tokens" else labels.ravel()
        data = np.asarray(batch[0]).reshape(len(labels), -1)
        if data.dtype != {"tokens": np.int64, "ragged": np.int32}.get(work.name, np.float32):
            raise TypeError(f"the batch is {data.dtype}")
        places = np.arange(1, data.shape[1] + 1)
        sums += len(labels), labels.sum(), (labels + 1) @ np.square(data, dtype=float) @ places
    return list(sums)


def main(peer: Peer, mode: str, work: Workload, path: Path) -> list[float]:
    for module in peer.modules.split():
        importlib.import_module(module)
    batches = peer.batches(Job(work, str(path), *arrays_in(path, work)))
    steps = range(0, work.rows, work.batch_size)
    if mode == "digest":
        return digest((next(batches) for _ in steps), work)

    times: list[float] = []
    while sum(times[1:]) < 0.3:
        start = time.perf_counter()
        for _ in steps:
            next(batches)
        times.append(time.perf_counter() - start)
    return [times[0], statistics.median(times[1:])]


if __name__ == "__main__":
    name, mode, workload, path = sys.argv[1:5]
    print(json.dumps(main(PEERS[name], mode, WORKLOADS[workload], Path(path))))
