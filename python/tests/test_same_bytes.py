"""Each case has a twin in twin.cpp. Between them they set the options that change a batch."""

import itertools
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import write_pictures

import stoker
from stoker import Crop, Loader, Padding, Resize, Transform


def table(folder):
    data = stoker.open_csv(
        folder / "table.csv",
        label="kind",
        dtype=np.float64,
        classes=["z", "y", "x"],
        skip="id",
        missing=-1,
        label_dtype="i16",
        categorical=["town"],
    )
    part, _ = data.without_bad_rows().split(0.8, seed=5)
    return Loader(
        part,
        7,
        seed=1,
        last_batch="pad",
        transforms=[stoker.standardize(part), Transform("label", dtype="f16", one_hot=3)],
        shard=stoker.Shard(rank=1, world_size=2),
        weights=stoker.balanced_weights(part),
        epoch_size=50,
    )


def replaced(folder):
    data = stoker.open(folder / "table.csv", label="kind", data=[2, 1])
    return Loader(data, 9, order="blocks", last_batch="drop", block_size=4, on_bad_row="replace")


def stream(folder):
    data = stoker.open(folder / "table.csv", stream=True, label=None, missing=0, data="a")
    return Loader(data.cast("int32"), 16, seed=4, shuffle_window=10)


def pictures(folder):
    resize = Resize(12, 10, random=True, area=(0.3, 0.9), ratio=(0.5, 1.5), filter="bicubic")
    first = Transform(mean=[1, 2, 3], scale=0.5, flip=True, resize=resize)
    second = Transform(
        dtype="i16",
        crop=Crop(9, 11, pad=2, random=True),
        layout="hwc",
        resize=Resize(short_side=14),
        output="small",
    )
    data = stoker.open(folder / "pictures", bgr=True).resize(30, 25)
    return Loader(data, 5, order="random", seed=2, transforms=[first, second])


def sequences(folder):
    return stoker.from_ragged(np.load(folder / "values.npy"), np.load(folder / "offsets.npy"))


def padded(folder):
    padding = Padding(multiple=4, value=-3, truncate=True, max_length=12)
    transforms = Transform(padding=padding), Transform(output="all", padding=Padding(none=True))
    return Loader(sequences(folder), 4, transforms=transforms, group_by_length=12)


def packed(folder):
    both = stoker.zip(sequences(folder), sequences(folder))
    return Loader(both.pack(10, padding=7, split=True, label_padding=-100), 3)


def mixed(folder):
    tokens = stoker.open_raw(folder / "values.npy", "i32", offset=128)
    windows = tokens.windows(6, stride=4, shift=2)
    few = stoker.concat([windows[2:5], windows.subset([9, 0, 9])])
    both = stoker.mix([windows, few], [1, 3]).reshape([2, 3])
    return Loader(both.rename("label", "next").select("next", "data"), 8, seed=2**64 - 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    lines = ["id,a,b,town,kind"]
    for row in range(60):
        b = {7: "", 20: "oops"}.get(row, random.normal())
        lines.append(f"{row},{random.integers(99)},{b},t{row % 7},{'xxyz'[row % 4]}")
    (folder / "table.csv").write_text("\n".join(lines))
    write_pictures(folder / "pictures")
    offsets = np.r_[0, random.integers(1, 17, 30).cumsum()]
    np.save(folder / "offsets.npy", offsets)
    np.save(folder / "values.npy", random.integers(1000, size=offsets[-1], dtype=np.int32))
    return folder


def in_cpp(case, folder, steps, *state):
    twin = Path(os.environ["STOKER_BIN"]) / "python_twin"
    output = subprocess.check_output([twin, case.__name__, folder, str(steps), *state])
    fields, saved, batches = output.split(b"\n", 2)
    return tuple(fields.decode().split()), saved.decode(), batches


def in_python(case, folder, steps, *state):
    loader = case(folder)
    if state:
        loader.load_state_dict({"state": state[0]})
    batches = list(itertools.islice(loader.forever(), steps))
    assert batches[0]._fields == loader.fields
    joined = b"".join(array.tobytes() for batch in batches for array in batch)
    return loader.fields, loader.state_dict()["state"], joined


@pytest.mark.parametrize("case", [table, replaced, stream, pictures, padded, packed, mixed])
def test_each_language_goes_on_where_the_other_stopped(case, folder):
    fields, end, whole = in_cpp(case, folder, 15)
    assert len(whole) > 500
    for first, second in itertools.permutations([in_cpp, in_python]):
        _, state, start = first(case, folder, 5)
        names, last, rest = second(case, folder, 10, state)
        assert (names, last, start + rest) == (fields, end, whole)
