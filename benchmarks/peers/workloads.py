"""The workloads, and the files that they read.

Each delivers f32 batches with i64 labels, but for `tokens` (i64, and the next tokens) and `ragged`
(i32, and the lengths). Pictures of 28x28 are scaled by 1/256.
"""

import gzip
import importlib.util
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
PAD, SIDE, SHORT_SIDE = 4, 224, 256
MEAN, DEVIATION = (125.3, 123.0, 113.9), (63.0, 62.1, 66.7)


class Workload(NamedTuple):
    name: str
    title: str
    file: str
    rows: int
    shuffled: bool
    batch_size: int = 100
    shape: tuple[int, ...] = (1, 28, 28)
    dtype: str = "uint8"
    delimiter: str = ""


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("memory", "Small pictures in memory", "mnist.bin", 60_000, True),
        Workload("lmdb-seq", "LMDB, in order", "mnist.lmdb", 60_000, False),
        Workload("lmdb-shuffled", "LMDB, shuffled", "mnist.lmdb", 60_000, True),
        Workload(
            "tabular",
            "Table rows in memory",
            "tabular.bin",
            1_000_000,
            True,
            4096,
            (32,),
            "float32",
        ),
        Workload(
            "augment", "Small pictures, augmented", "cifar.bin", 50_000, True, 128, (3, 32, 32)
        ),
        Workload("csv-int", "CSV of integers", "int.csv", 60_000, False, delimiter=","),
        Workload(
            "text-18e",
            "Text of long reals",
            "18e.txt",
            10_000,
            False,
            dtype="float32",
            delimiter=" ",
        ),
        Workload(
            "csv-6g", "CSV of short reals", "6g.csv", 10_000, False, dtype="float32", delimiter=","
        ),
        Workload("jpeg-train", "JPEG, random crops", "jpeg", 2048, True, 64, (3, SIDE, SIDE)),
        Workload("jpeg-val", "JPEG, centre crops", "jpeg", 2048, True, 64, (3, SIDE, SIDE)),
        Workload("tokens", "Token windows", "tokens.u16", 200_000, True, 32, (1024,)),
        Workload("ragged", "Sequences, padded", "ragged.idx", 200_000, True, 64, ()),
        Workload("parquet", "Parquet", "table.parquet", 2_000_000, True, 4096, (39,)),
        Workload("python-code", "Your own code, in pure Python", "mnist.bin", 4000, True),
    )
}


def arrays_in(path: Path, work: Workload) -> tuple[Any, Any]:
    """The data and the labels, if the workload starts with them in memory."""
    if path.suffix != ".bin":
        return None, None
    # It starts on a page, as in C++, so that a row lies in as many cache lines for all.
    room = np.empty(path.stat().st_size + 4096, np.uint8)
    start = -room.ctypes.data % 4096
    data = room[start : start - 4096].view(work.dtype).reshape(-1, *work.shape)
    data[...] = np.fromfile(path, work.dtype).reshape(data.shape)
    return data, np.fromfile(path.with_suffix(".labels"), np.int64)


class PurePython:
    """A data set whose samples each take hundreds of microseconds under the GIL."""

    def __init__(self, data: Any, labels: Any) -> None:
        self.data, self.labels = data, labels

    def __len__(self) -> int:
        return WORKLOADS["python-code"].rows

    def __getitem__(self, row: int) -> tuple[Any, int]:
        values = self.data[row].ravel().tolist()
        blurred = [sum(values[max(i - 2, 0) : i + 3]) / 1280 for i in range(len(values))]
        return np.array(blurred, np.float32), int(self.labels[row])


def write_files(folder: Path) -> None:
    """Writes all but the LMDB, and mnist.npz to convert to that."""

    def unpack(name: str, header_bytes: int) -> Any:
        return np.frombuffer(gzip.open(FASHION_MNIST / name).read()[header_bytes:], np.uint8)

    random = np.random.default_rng(0)
    pixels = unpack("train-images-idx3-ubyte.gz", 16).reshape(-1, 784)
    labels = unpack("train-labels-idx1-ubyte.gz", 8).astype(np.int64)
    np.savez(folder / "mnist.npz", x=pixels.reshape(-1, 1, 28, 28), y=labels)
    np.savetxt(folder / "int.csv", np.c_[pixels, labels], fmt="%d", delimiter=",")
    noisy = np.c_[pixels[:10_000] + random.random((10_000, 784), np.float32), labels[:10_000]]
    np.savetxt(folder / "18e.txt", noisy, fmt="%.18e")
    np.savetxt(folder / "6g.csv", noisy, fmt="%.6g", delimiter=",")

    arrays: dict[str, Any] = {
        "mnist": pixels,
        "tabular": random.standard_normal((1_000_000, 32), np.float32),
        "cifar": random.integers(256, size=(50_000, 3072), dtype=np.uint8),
    }
    for name, array in arrays.items():
        array.tofile(folder / f"{name}.bin")
        np.resize(labels, len(array)).tofile(folder / f"{name}.labels")


def write_jpegs(folder: Path) -> None:
    """Parts of scikit-image's photographs, at sizes that are usual in ImageNet."""
    from PIL import Image

    package = importlib.util.find_spec("skimage")
    if package is None or package.origin is None:
        raise SystemExit("The pictures are made from those in scikit-image. Install it.")
    photographs = [
        Image.open(Path(package.origin).parent / "data" / f"{name}.png").convert("RGB")
        for name in ("astronaut", "chelsea", "coffee", "motorcycle_left")
    ]
    random = np.random.default_rng(0)
    for number in range(WORKLOADS["jpeg-train"].rows):
        photograph = photographs[random.integers(len(photographs))]
        margins = random.uniform(0, 0.1, 4) * np.tile(photograph.size, 2)
        box = *margins[:2], *(photograph.size - margins[2:])
        size = [(500, 375), (500, 375), (500, 333), (375, 500)][random.integers(4)]
        path = folder / f"{number % 16:02}" / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = photograph.resize(size, Image.Resampling.LANCZOS, box)
        picture.save(path, quality=96, subsampling=random.choice(["4:4:4", "4:2:0"]))


def write_tokens(path: Path) -> None:
    work = WORKLOADS["tokens"]
    count = work.rows * work.shape[0] + 1
    np.random.default_rng(0).integers(50_257, size=count, dtype=np.uint16).tofile(path)


def write_ragged(path: Path) -> None:
    """Megatron's pair of files, with i32 sequences of about 200 and at most 1,024."""
    random, rows = np.random.default_rng(0), WORKLOADS["ragged"].rows
    lengths = np.clip(random.lognormal(5, 0.8, rows), 1, 1024).astype(np.int32)
    random.integers(50_257, size=lengths.sum(), dtype=np.int32).tofile(path.with_suffix(".bin"))
    starts = 4 * (lengths.cumsum(dtype=np.int64) - lengths)
    header = struct.pack("<9sQBQQ", b"MMIDIDX", 1, 4, rows, 2)
    path.write_bytes(header + lengths.tobytes() + starts.tobytes() + struct.pack("<2q", 0, rows))


def write_parquet(path: Path) -> None:
    """As a click log is: 13 reals, 26 whole numbers of which most are small, and a label."""
    import pyarrow.parquet

    random, rows = np.random.default_rng(0), WORKLOADS["parquet"].rows
    columns: dict[str, Any] = {f"x{i}": random.standard_normal(rows, np.float32) for i in range(13)}
    for i in range(26):
        columns[f"n{i}"] = (2 ** (random.random(rows) * (2 + 0.72 * i))).astype(np.int32)
    columns["label"] = random.integers(2, size=rows)
    pyarrow.parquet.write_table(pyarrow.table(columns), path, row_group_size=2**17)


WRITERS = {
    "jpeg": write_jpegs,
    "tokens.u16": write_tokens,
    "ragged.idx": write_ragged,
    "table.parquet": write_parquet,
}
