"""HDF5 files as h5py writes them give its values, or an error with the cause and the remedy."""

import fcntl
import gzip
import json
import os
import shutil
import struct
import tarfile
import zlib

import h5py
import numpy as np
import pytest
from support import cat, complaint, stoker, table

X = np.arange(23 * 5 * 7, dtype="f4").reshape(23, 5, 7)
Y = np.arange(23) % 3
STORAGES = [
    {},
    {"chunks": True},
    {"chunks": True, "compression": "gzip", "shuffle": True},
    {"chunks": True, "compression": "gzip", "fletcher32": True},
]


def save(path, sets=None, file=None, **storage):
    """`storage` is for the first set."""
    with h5py.File(path, "w", **(file or {})) as out:
        for name, values in (sets or {"data": X, "label": Y}).items():
            out.create_dataset(name, data=values, **storage)
            storage = {}
    return path


def expect(path, *flags, values=None, **options):
    assert np.array_equal(cat(path, *flags, **options), table(X, Y) if values is None else values)


def refused(path, *flags, says, status=1, **options):
    text = complaint("cat", path, *flags, status=status, **options)
    assert all(part in text for part in (path.name, *says)), text
    assert "HDF5-DIAG" not in text
    assert "infinite loop" not in text


def info(*arguments, **options):
    return stoker("info", *arguments, **options).stdout.decode()


def dtype_of(path):
    return json.loads(info(path, "--json"))["fields"][0]["dtype"]


@pytest.mark.parametrize("storage", STORAGES, ids=str)
@pytest.mark.parametrize("order", "<>")
def test_every_type(tmp_path, order, storage):
    for code in "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8":
        values = (X % 101 - (0 if code[0] == "u" else 50)).astype(order + code)
        path = save(tmp_path / "a.h5", {"data": values, "label": Y.astype(">i2")}, **storage)
        expect(path, values=table(values, Y))
        assert dtype_of(path) == f"{code[0]}{8 * int(code[1])}"


@pytest.mark.parametrize("storage", STORAGES, ids=str)
def test_bools_and_enumerations(tmp_path, storage):
    colours = Y.astype(h5py.enum_dtype({"red": 0, "green": 1, "blue": 2}, basetype=">i2"))
    path = save(tmp_path / "a.h5", {"data": X % 2 == 0, "label": colours}, **storage)
    expect(path, values=table(X % 2 == 0, Y))
    assert dtype_of(path) == "u8"


@pytest.mark.parametrize("layout", [h5py.h5d.COMPACT, h5py.h5d.CONTIGUOUS, h5py.h5d.CHUNKED])
@pytest.mark.parametrize(("size", "bits"), [(4, 32), (4, 20), (3, 24)])
def test_every_layout_and_integers_of_odd_widths(tmp_path, layout, size, bits):
    kind = h5py.h5t.STD_I32BE.copy()
    kind.set_precision(bits)
    kind.set_size(size)
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_layout(layout)
    if layout == h5py.h5d.CHUNKED:
        creation.set_chunk((4, 2, 7))
        creation.set_deflate(1)
    with h5py.File(tmp_path / "a.h5", "w") as out:
        made = h5py.h5d.create(out.id, b"data", kind, h5py.h5s.create_simple(X.shape), creation)
        made.write(h5py.h5s.ALL, h5py.h5s.ALL, X.astype("i4") - 400)
        out["label"] = Y
    expect(tmp_path / "a.h5", values=table(X - 400, Y))


@pytest.mark.parametrize("libver", ["earliest", ("v110", "v110")], ids=str)
def test_random_chunks_filters_and_indexes(tmp_path, libver):
    random = np.random.default_rng(5)
    for _ in range(60):
        shape = tuple(random.integers(1, 9, random.integers(1, 5)))
        values = random.integers(0, 30000, shape).astype(random.choice(["<i2", ">u4", "<f8"]))
        storage = {
            "chunks": tuple(random.integers(1, n + 1) for n in shape),
            "maxshape": tuple(None if random.random() < 0.3 else n for n in shape),
            "compression": random.choice([None, "gzip"]),
            "shuffle": random.random() < 0.5,
            "fletcher32": random.random() < 0.2,
        }
        path = save(tmp_path / "a.h5", {"a": values}, {"libver": libver}, **storage)
        assert np.array_equal(cat(path), values.reshape(len(values), -1)), (shape, storage)


def test_other_filters_and_chunks_that_skip_them(tmp_path):
    whole = {"data": X.astype("i4"), "label": Y}
    expect(save(tmp_path / "a.h5", whole, scaleoffset=0, chunks=(5, 5, 4)))
    expect(save(tmp_path / "a.h5", compression="gzip", chunks=(99, 9, 9), maxshape=[None] * 3))
    path = save(tmp_path / "a.h5", compression="gzip", shuffle=True, chunks=(4, 5, 7))
    with h5py.File(path, "r+") as out:
        write = out["data"].id.write_direct_chunk
        write((0, 0, 0), zlib.compress(X[0:4].tobytes()), filter_mask=1)
        write((4, 0, 0), X[4:8].view("u1").reshape(-1, 4).T.tobytes(), filter_mask=2)
    expect(path)


@pytest.mark.parametrize("storage", STORAGES, ids=str)
@pytest.mark.parametrize("size", [512, 4096, 1 << 20])
def test_user_blocks(tmp_path, size, storage):
    path = save(tmp_path / "a.mat", file={"userblock_size": size}, **storage)
    expect(path)
    with path.open("r+b") as out:
        out.write((b"1,2\n" * size)[:size])
    expect(path)
    path.write_bytes(bytes(size) + save(tmp_path / "b", **storage).read_bytes())
    expect(path)


def test_an_archive_of_one_is_no_user_block(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(save(tmp_path / "a.h5"), "a.h5")
    done = stoker("info", tmp_path / "a.tar", status=None)
    assert b"HDF5" not in done.stdout + done.stderr


@pytest.mark.parametrize("storage", STORAGES, ids=str)
def test_pipes_and_gzip(tmp_path, storage):
    contents = save(tmp_path / "a.h5", **storage).read_bytes()
    expect("-", input=contents)
    (tmp_path / "a.h5.gz").write_bytes(gzip.compress(contents))
    expect(tmp_path / "a.h5.gz")


@pytest.mark.parametrize(
    ("data", "label", "others"),
    [
        ("data", "label", ["label2"]),
        ("X", "y", ["mean"]),
        ("x_train", "y_train", ["x_test", "y_test"]),
        ("train/images", "train/labels", ["test/images", "test/labels"]),
        ("images/train", "labels/train", ["images/test", "labels/test"]),
        ("data/data", "data/target", []),
        ("train_set_x", "train_set_y", ["test_set_x", "test_set_y", "list_classes"]),
        ("X_train_data", "y_train_data", ["X_test_data", "y_test_data"]),
        ("train/a/x", "train/a/y", ["test/x", "test/y"]),
        ("run/7/inputs", "run/7/targets", ["run/notes"]),
    ],
)
def test_guesses(tmp_path, data, label, others):
    path = save(tmp_path / "a.h5", {data: X, label: Y} | dict.fromkeys(others, Y + 5))
    for flags in [], ["--data", "/" + data], ["--label", "/" + label]:
        expect(path, *flags)
    assert f'guessed data: "{data}"' in info(path)
    assert f'guessed label: "{label}"' in info(path)
    assert "guessed" not in info(path, "--data", data, "--label", label)
    expect(path, "--label", "none", values=X.reshape(23, -1))


def test_what_cannot_be_guessed_is_listed(tmp_path):
    path = save(tmp_path / "a.h5", {"g/a": X, "b": Y, "c": [b"cat"]})
    sets = '"b" (23 i64), "c" (strings), "g/a" (23x5x7 f32)'
    refused(path, says=[sets, "--data", "--label"])
    refused(path, "--data", "a", says=['no set "a" for --data', sets], status=2)
    refused(path, "--data", "g", says=["only a group", sets], status=2)
    refused(path, "--data", "b", "--label", "z", says=['no set "z" for --label'], status=2)
    assert "guessed no label" in info(path, "--data", "g/a")
    expect(path, "--data", "g/a", "--label", "b")
    h5py.File(path, "w").close()
    refused(path, says=["has no sets"])


def test_a_file_of_very_many_sets_needs_names(tmp_path):
    path = save(tmp_path / "a.h5")
    with h5py.File(path, "r+") as out:
        for i in range(10_000):
            out[f"copy{i}"] = h5py.SoftLink("/data")
    refused(path, says=["more than 10000", "--data", "--label"])
    expect(path, "--data", "copy77", "--label", "label")


def test_links(tmp_path):
    other = save(tmp_path / "other.h5")
    path = save(tmp_path / "a.h5", {"g/a": X, "label": Y})
    with h5py.File(path, "r+") as out:
        out["data"] = h5py.SoftLink("/g/a")
        out["g/loop"] = out["/"]
        out["nowhere"] = h5py.SoftLink("/nowhere")
        out["far"] = h5py.ExternalLink(str(other), "/")
    expect(path)
    refused(path, "--data", "far/data", says=['set "far/data"', "other.h5", "Open that one"])


def virtual(out):
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = h5py.VirtualSource("other.h5", "data", X.shape)
    out.create_virtual_dataset("data", layout)


def creating(*arguments, **options):
    return lambda out: out.create_dataset("data", *arguments, **options)


@pytest.mark.parametrize(
    ("write", "says"),
    [
        (creating(data=[b"a"] * 23), ["holds strings", "Save numbers"]),
        (creating(data=np.zeros(23, "S4")), ["holds strings"]),
        (creating(data=np.zeros(23, "i4,f4")), ["compound", "sets of their own"]),
        (creating((23,), h5py.vlen_dtype("i4")), ["different lengths", "Pad them"]),
        (creating((23,), "(3,)f4"), ["elements that are arrays"]),
        (creating((23,), h5py.ref_dtype), ["no real numbers"]),
        (creating(data=np.zeros(23, np.longdouble)), ["unusual width", "float64"]),
        (creating(data=7), ["no axes"]),
        (creating(data=h5py.Empty("f4")), ["no axes"]),
        (creating((0, 3), "f4"), ["no samples"]),
        (creating((23, 0), "f4"), ["at least 1"]),
        (creating((23, 1 << 30), "f4", chunks=(1, 9)), ["limit of 256.0 MiB"]),
        (creating((1 << 62, 9), "f4", chunks=(1, 9)), ["no file can"]),
        (creating((1 << 29,), "f4", chunks=(1 << 29,), compression=1), ["limit of 1.0 GiB"]),
        (creating((23, 3), "f4"), ["never written", "finished"]),
        (creating((23, 3), "f4", chunks=True), ["never written"]),
        (creating((23,), "u1", external=[("raw", 0, 23)]), ["external storage", "open_raw"]),
        (virtual, ["is virtual", "copy the values"]),
        (creating(data=X, compression="lzf"), ['"lzf"', "HDF5_PLUGIN_PATH", "gzip"]),
    ],
)
@pytest.mark.parametrize("user_block", [0, 512])
def test_sets_that_cannot_be_read(tmp_path, write, says, user_block):
    with h5py.File(tmp_path / "a.h5", "w", userblock_size=user_block) as out:
        write(out)
        out["label"] = Y
    no_plugins = os.environ | {"HDF5_PLUGIN_PATH": str(tmp_path)}
    refused(tmp_path / "a.h5", says=['set "data"', *says], env=no_plugins)
    expect(tmp_path / "a.h5", "--data", "label", values=Y[:, None])


def test_labels_that_do_not_suit(tmp_path):
    path = save(tmp_path / "a.h5", {"data": X, "label": Y[1:]})
    refused(path, says=['"data" has length 23', '"label" has 22', "--label"])
    save(path, {"data": X, "label": [b"cat"] * 23})
    refused(path, says=['set "label"', "strings", "--label to none"])


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_unwritten_chunks_have_the_fill_value_and_raise_a_doubt(tmp_path, compression):
    with h5py.File(tmp_path / "a.h5", "w") as out:
        data = out.create_dataset(
            "data", (6, 4), "i2", chunks=(2, 2), fillvalue=-7, compression=compression
        )
        data[:2] = 1
        data[4:, :2] = 2
        values = data[:]
    expect(tmp_path / "a.h5", values=values)
    assert "only 3 of its 6 chunks" in info(tmp_path / "a.h5")


@pytest.mark.parametrize("storage", [{"compression": "gzip"}, {"fletcher32": True}], ids=str)
def test_a_damaged_chunk_makes_bad_rows(tmp_path, storage):
    path = save(tmp_path / "a.h5", chunks=(4, 5, 4), **storage)
    with h5py.File(path) as file:
        chunk = file["data"].id.get_chunk_info_by_coord((8, 0, 4))
    with path.open("r+b") as out:
        out.seek(chunk.byte_offset + chunk.size // 2)
        out.write(b"\xff" * 8)
    refused(path, says=['set "data", row 8', "rows 8 to 11 is damaged", "Copy the file again"])
    expect(path, "--skip-bad-rows", values=np.delete(table(X, Y), range(8, 12), axis=0))


@pytest.mark.parametrize("size", [10, 1 << 20])
def test_a_chunk_that_unpacks_to_another_size_is_damaged(tmp_path, size):
    path = save(tmp_path / "a.h5", chunks=(4, 5, 7), compression="gzip")
    with h5py.File(path, "r+") as out:
        out["data"].id.write_direct_chunk((4, 0, 0), zlib.compress(bytes(size)))
    refused(path, says=["rows 4 to 7 is damaged"])


def test_cut_and_unclosed_files(tmp_path):
    contents = save(tmp_path / "a.h5").read_bytes()
    for size in 8, 50, 1000, len(contents) - 1:
        (tmp_path / "a.h5").write_bytes(contents[:size])
        refused(tmp_path / "a.h5", says=["truncated", "Copy it again"])
    with h5py.File(tmp_path / "a.h5", "w", libver=("v110", "v110")) as out:
        out["data"] = X
        out.flush()
        refused(tmp_path / "a.h5", says=["is being written", "h5clear"])


def test_a_damaged_header_gets_one_message(tmp_path):
    path = save(tmp_path / "a.h5", chunks=(4, 5, 4))
    contents = path.read_bytes()
    chunk = struct.pack("<4I", 4, 5, 4, 4)
    path.write_bytes(contents.replace(chunk, b"\xff" * 12 + chunk[12:]))
    refused(path, says=['set "data"', "damaged", "Copy it again"])


def test_a_chunk_that_its_index_has_lost_makes_bad_rows(tmp_path):
    path = save(tmp_path / "a.h5", chunks=(4, 5, 7), compression="gzip")
    with h5py.File(path) as file:
        size = file["data"].id.get_chunk_info_by_coord((8, 0, 0)).size
    key = struct.pack("<IIQ", size, 0, 8)
    path.write_bytes(path.read_bytes().replace(key, bytes(4) + key[4:]))
    expect(path, "--skip-bad-rows", values=np.delete(table(X, Y), range(8, 12), axis=0))


def test_no_lock_is_taken(tmp_path):
    path = save(tmp_path / "a.h5", compression="gzip")
    with path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        expect(path, env=os.environ | {"HDF5_USE_FILE_LOCKING": "TRUE"})


def test_info_and_convert(tmp_path):
    path = save(tmp_path / "a.h5", compression="gzip", chunks=(4, 2, 7))
    assert '"data" is in chunks of 4x2x7, with "deflate"' in info(path)
    assert '"label" is read in place' in info(path)
    stoker("convert", path, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as converted:
        assert np.array_equal(converted["data"], X)
        assert np.array_equal(converted["label"], Y)


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "in").mkdir()
    save(tmp_path / "in/a b.h5", {"x": X[:9], "y": Y[:9]})
    # Alone, this one would be read by other sets.
    rest = {"x": X[9:], "y": Y[9:], "data": X[9:] + 1, "label": Y[9:]}
    save(tmp_path / "in/é.hdf5", rest, compression="gzip")
    return tmp_path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("in/a b.h5\nin/é.hdf5\n", "utf-8"),
        ("\r\n in/a b.h5 \r\n\r\n\t./in/é.hdf5", "utf-8-sig"),
        ('# training\r"{0}/in/a b.h5"\rin/é.hdf5\r', "utf-8"),
        ("in/a b.h5\r\n{0}/in/é.hdf5\r\n", "utf-16"),
    ],
)
def test_lists_as_people_save_them(parts, text, encoding):
    (parts / "list.txt").write_bytes(text.format(parts).encode(encoding))
    expect(parts / "list.txt")
    assert 'HDF5 list "' in info(parts / "list.txt")
    assert 'guessed data: "x"' in info(parts / "list.txt")


def test_names_start_from_the_list_or_else_from_the_working_folder(parts):
    text = b"in/a b.h5\nin/\xc3\xa9.hdf5\n"
    (parts / "in/list").write_bytes(text)
    expect("in/list", cwd=parts)
    expect("-", input=text, cwd=parts)
    refused(parts / "in/list", says=["line 1", "no file", "the list's folder"])
    assert "Caffe would read" not in info("in/list", cwd=parts)
    shutil.copytree(parts / "in", parts / "copy")
    (parts / "copy").rename(parts / "in/in")
    assert "Caffe would read" in info("in/list", cwd=parts)


def test_a_list_is_known_by_its_first_file_whatever_that_is_called(tmp_path):
    save(tmp_path / "part,0")
    (tmp_path / "list").write_text("part,0\n" * 2)
    expect(tmp_path / "list", values=np.vstack([table(X, Y)] * 2))
    (tmp_path / "table").write_text("1,a.h5\n2,b.h5\n")
    expect(tmp_path / "table", values=[[1, 0], [2, 1]])


def test_a_list_of_more_files_than_stay_open(tmp_path):
    for i in range(300):
        save(tmp_path / f"{i}.h5", {"data": X[:2] + i}, compression="gzip")
    (tmp_path / "list").write_text("".join(f"{i}.h5\n" for i in range(300)))
    expect(tmp_path / "list", values=np.vstack([X[:2].reshape(2, -1) + i for i in range(300)]))


@pytest.mark.parametrize(
    ("rest", "says", "status"),
    [
        ("\n\nlost.h5", ["line 4", "no file", "lost.h5"], 1),
        ("list", ["line 2", "is not an HDF5 file"], 1),
        ("wide.h5", ["line 2", "wide.h5", "f64", "f32", "one type and shape"], 1),
        ("bare.h5", ["line 2", "bare.h5", 'no set "y"'], 2),
        ("a" * 4097, ["line 2", "limit of 4096 bytes"], 1),
        ("lost.h5\n" * 50_000, ["limit of 50000 files"], 1),
        ((" " * 4000 + "\n") * 4200, ["16.0 MiB"], 1),
    ],
    ids=range(7),
)
def test_lists_that_cannot_be_read(parts, rest, says, status):
    save(parts / "wide.h5", {"x": X.astype("f8"), "y": Y})
    save(parts / "bare.h5", {"x": X})
    (parts / "list").write_text("in/a b.h5\n" + rest)
    refused(parts / "list", says=says, status=status)


def test_a_folder_needs_a_list(tmp_path):
    h5py.File(tmp_path / "a.h5", "w").close()
    assert "a text file that lists them" in complaint("cat", tmp_path)
