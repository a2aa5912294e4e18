"""Keywords reach each format, and one that would be ignored is refused."""

import io
import os
import struct
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from support import column, numbered, write_pictures

import stoker
from stoker import Field

DIGITS = np.arange(24, dtype=np.uint8).reshape(4, 1, 2, 3)


@pytest.fixture
def digits():
    return stoker.from_arrays(data=DIGITS, label=[3, 1, 4, 1])


@pytest.mark.parametrize("format", ["csv", "npz", "lmdb"])
def test_what_is_written_opens_again(format, digits, tmp_path):
    write, path, reports = getattr(stoker, f"write_{format}"), tmp_path / "out", []
    write(digits, path, progress=lambda *report: reports.append(report))
    assert reports[-1] == (4, 4)
    with pytest.raises(stoker.DataError, match="overwrite="):
        write(digits, path)
    write(digits[1:], path, overwrite=True)
    for data in stoker.open(path), getattr(stoker, f"open_{format}")(str(path)):
        assert column(data).ravel().tolist() == DIGITS[1:].ravel().tolist()
        assert column(data, "label").tolist() == [1, 4, 1]
    assert [field.name for field in stoker.open(path, label=None).schema] == ["data"]


def test_formats_of_plain_arrays(digits, tmp_path):
    stoker.write_idx(digits, tmp_path / "x", tmp_path / "y")
    assert stoker.open_idx(tmp_path / "x", tmp_path / "y")[2].label == 4
    np.save(tmp_path / "x.npy", DIGITS)
    np.testing.assert_array_equal(column(stoker.open_npy(tmp_path / "x.npy")), DIGITS)
    np.savez(tmp_path / "z.npz", a=[1, 2], b=[3, 4], c=[5, 6])
    assert stoker.open(tmp_path / "z.npz", data="c", label="a")[1] == (6, 2)
    (tmp_path / "tokens").write_bytes(struct.pack("<256i3H", 20240520, 1, 3, *[0] * 253, 7, 8, 9))
    assert column(stoker.open_tokens(tmp_path / "tokens")).tolist() == [7, 8, 9]
    (tmp_path / "cifar").write_bytes(bytes([5, 77, *[0] * 3072]))
    assert stoker.open(tmp_path / "cifar", classes=20)[0].label == 5
    assert stoker.open_cifar(tmp_path / "cifar", classes=100)[0].label == 77


def test_the_options_of_text(tmp_path):
    path = tmp_path / "odd.txt"
    path.write_bytes('title\nn;é;town;y\n# note\nr1;1,5;"a;0,1\nr2;2;b;2,5\n'.encode("cp1252"))
    options = {
        **{"delimiter": ";", "decimal": ",", "header": True, "skip_lines": 1, "quotes": False},
        **{"index_column": True, "encoding": "cp1252", "comments": True, "target_dtype": "f64"},
        **{"label": "y", "data": "é", "shape": (1, 1), "categorical": "town"},
    }
    data = stoker.open_csv(path, **options)
    assert [array.tolist() for array in data[0]] == [[[1.5]], [1], 0.1]
    assert data.origin(-1).endswith("line 5")
    stoker.write_vocabularies(data, tmp_path / "towns.json")
    vocabularies = stoker.read_vocabularies(tmp_path / "towns.json")
    assert vocabularies == [['"a', "b"]]
    streamed = stoker.stream_csv(path, vocabularies=[vocabularies[0][::-1]], **options)
    assert not streamed.has_size
    assert column(streamed.cache(), "categories").tolist() == [[2], [1]]


def test_a_doubt_is_a_warning_at_the_callers_line(tmp_path):
    rows = [f"{row * row % 7},{row % 2}" for row in range(1, 30)]
    (tmp_path / "t.csv").write_text("\n".join(["count,label", *rows, "57,15"]))
    with pytest.warns(stoker.DoubtWarning) as caught:
        data = stoker.open(tmp_path / "t.csv")
    assert [str(warning.message) for warning in caught] == data.doubts
    assert caught[0].filename == __file__


def test_pictures_in_folders_lists_and_shards(tmp_path):
    pictures = write_pictures(tmp_path / "all")
    os.rename(tmp_path / "all/b", os.fsencode(tmp_path) + b"/all/\xe9")
    names = stoker.open(tmp_path / "all").class_names
    assert names == sorted(os.listdir(tmp_path / "all"))
    data = stoker.open_pictures(tmp_path / "all", classes=names[::-1], pixels="grey")
    assert data.schema[0] == Field("data", "uint8", (1, None, None))
    assert column(data.select("label"), "label").tolist() == [1] * 6 + [0] * 6

    (tmp_path / "list").write_text("a/01.ppm 7\n")
    with tarfile.open(tmp_path / "s.tar", "w") as shard:
        shard.add(tmp_path / "all/a/01.ppm", "k.ppm")
        member = tarfile.TarInfo("k.kind")
        member.size = 1
        shard.addfile(member, io.BytesIO(b"7"))
    for data in (
        stoker.open(tmp_path / "list", root=tmp_path / "all", exif_orientation=True),
        stoker.open(tmp_path / "s.tar", data="ppm", label="kind", pixels="rgb"),
        stoker.open_tar(tmp_path / "s.tar", label="kind"),
    ):
        np.testing.assert_array_equal(data[0].data, pictures[1].transpose(2, 0, 1))
        assert data[0].label == 7


def open_if_built_in(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except stoker.DataError as error:
        if "built without" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("function", [stoker.open, stoker.open_hdf5])
def test_sets_of_hdf5(function, tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "f.h5", "w") as file:
        file.update({"a": [1, 2], "g/b": [3, 4], "c": [5, 6]})
    assert open_if_built_in(function, tmp_path / "f.h5", data="g/b", label="c")[1] == (4, 6)


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_columns_of_tables(format, tmp_path):
    table = pytest.importorskip("pyarrow").table({"y": [1, 2], "a": [3, 4], "b": [5, 6]})
    parquet, ipc = map(pytest.importorskip, ["pyarrow.parquet", "pyarrow.ipc"])
    writer = parquet.ParquetWriter if format == "parquet" else ipc.new_file
    with writer(tmp_path / "t", table.schema) as file:
        file.write_table(table)
    for function in stoker.open, getattr(stoker, f"open_{format}"):
        data = open_if_built_in(function, tmp_path / "t", label="y", skip="a", stream=True)
        assert not data.has_size
        assert data.cache()[1] == ([6], 2)


def test_python_chooses_and_decodes_records(digits, tmp_path):
    stoker.write_lmdb(digits, tmp_path / "db")
    data = stoker.open(
        tmp_path / "db",
        key_filter=lambda key: int(key) % 2,
        decoder=lambda key, value: (int(key), DIGITS[int(key)].tobytes() in value),
        fields=[Field("key", "i16"), Field("found", "uint8")],
    )
    batch = next(iter(stoker.Loader(data, 2, order="sequential", threads=2)))
    assert [array.tolist() for array in batch] == [[1, 3], [1, 1]]


@pytest.mark.parametrize(
    ("options", "kind", "complaint"),
    [
        ({"lable": "y"}, TypeError, "no option lable= here. Did you mean label="),
        ({"delimiter": ","}, stoker.OptionError, "delimiter= has no meaning for npz"),
        ({"dtype": "f16"}, stoker.OptionError, "dtype= has no meaning for npz"),
        ({"label": 0}, stoker.OptionError, "label= is 0. For npz .* give one name"),
        ({"label": "y"}, stoker.Error, '"y".*label='),
        ({"vocabularies": {"town": ["a"]}}, TypeError, "Give a list"),
        ({"skip": {"a", "b"}}, TypeError, "the order matters"),
    ],
)
def test_a_keyword_is_never_ignored(options, kind, complaint, tmp_path):
    stoker.write_npz(numbered(3), tmp_path / "n.npz")
    with pytest.raises(kind, match=complaint):
        stoker.open(tmp_path / "n.npz", **options)


def test_the_package_runs_the_command(tmp_path):
    np.save(tmp_path / "x.npy", [[1, 2]])
    command = [sys.executable, "-m", "stoker"]
    assert subprocess.check_output([*command, "cat", tmp_path / "x.npy"]) == b"1,2\n"
    assert stoker.__version__ in subprocess.check_output([*command, "--version"], text=True)
