"""What NumPy, py-lmdb and protobuf write is read, and they read what is written."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import Datum, cat, complaint, read_datums, stoker, table, write_datums

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(256, size=(30, 3, 4, 5), dtype=np.uint8)
REALS = RANDOM.standard_normal((30, 7)).astype(np.float32)
LABELS = RANDOM.integers(-1, 300, size=30)


@pytest.mark.parametrize("kind", "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())
def test_npy_of_every_type_order_and_version(tmp_path, kind):
    values = (PIXELS // 2).astype(kind)
    for version, byte_order, order in (1, "<", "C"), (2, ">", "F"), (3, ">", "C"):
        stored = values.astype(values.dtype.newbyteorder(byte_order), order=order)
        with open(tmp_path / "a", "wb") as file:
            np.lib.format.write_array(file, stored, (version, 0))
        assert_array_equal(cat(tmp_path / "a"), values.reshape(30, -1))
    packed = gzip.compress((tmp_path / "a").read_bytes())
    assert_array_equal(cat("-", input=packed), values.reshape(30, -1))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}]), "Python objects"),
        (np.array(["a"]), "strings"),
        (np.array([1j]), "complex"),
        (np.zeros(2, "i4,f4"), "structured"),
        (np.array(1), "single number"),
        (np.zeros((0, 3)), "no samples"),
    ],
)
def test_npy_that_holds_no_samples_says_what_it_holds(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    assert cause in complaint("cat", tmp_path / "a.npy")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_as_keras_ships_it(tmp_path, save):
    path = tmp_path / "a.npz"
    save(path, x_test=REALS[:5], y_test=LABELS[:5], x_train=PIXELS, y_train=LABELS)
    assert_array_equal(cat(path), table(PIXELS, LABELS))
    assert_array_equal(cat(path, "--data", "x_test")[:, -1], LABELS[:5])
    assert "length 5" in complaint("cat", path, "--data", "x_test", "--label", "y_train")

    save(path, first=PIXELS, second=REALS)
    assert "--data" in complaint("cat", path)
    damaged = bytearray(path.read_bytes())
    damaged[900] ^= 1
    path.write_bytes(damaged)
    assert "damaged" in complaint("cat", path, "--data", "first")


@pytest.mark.parametrize(
    ("data", "label", "others"),
    [
        ("arr_0", "arr_1", []),
        ("Images", "Labels", ["mean"]),
        ("train_set_x", "train_set_y", ["test_x", "test_y"]),
        ("x_training", "y_training", ["x_test", "y_test"]),
        ("x_test", "y_test", ["x_val", "y_val"]),
    ],
)
def test_the_usual_names_of_members(tmp_path, data, label, others):
    np.savez(tmp_path / "a.npz", **dict.fromkeys(others, LABELS), **{data: PIXELS, label: LABELS})
    for flags in [], ["--data", data], ["--label", label]:
        assert_array_equal(cat(tmp_path / "a.npz", *flags), table(PIXELS, LABELS))


def test_a_label_takes_its_own_features_and_unnamed_members_none(tmp_path):
    np.savez(tmp_path / "a.npz", data=[1], label=[2], input=[3], target=[4])
    assert cat(tmp_path / "a.npz", "--label", "target").tolist() == [[3, 4]]
    np.savez(tmp_path / "a.npz", [1], [2], [3])
    assert "--data" in complaint("cat", tmp_path / "a.npz")


def test_text_from_savetxt(tmp_path):
    np.savetxt(tmp_path / "x", REALS)
    np.savetxt(tmp_path / "y", LABELS)
    found = cat(tmp_path / "x", "--labels", tmp_path / "y")
    assert_array_equal(found.astype(np.float32), table(REALS, LABELS))


def test_datums_from_protobuf(tmp_path):
    pairs = list(zip(PIXELS, REALS, LABELS.tolist(), strict=True))
    pictures = [
        Datum(channels=3, height=4, width=5, data=p.tobytes(), label=y) for p, _, y in pairs
    ]
    assert_array_equal(cat(write_datums(tmp_path / "a", pictures)), table(PIXELS, LABELS))
    floats = [Datum(channels=7, height=1, width=1, float_data=r, label=y) for _, r, y in pairs]
    found = cat(write_datums(tmp_path / "b", floats))
    assert_array_equal(found.astype(np.float32), table(REALS, LABELS))


@pytest.mark.parametrize("features", [PIXELS, REALS])
def test_what_convert_writes_is_read_back(tmp_path, features):
    np.savez(tmp_path / "in.npz", x=features, y=LABELS)
    for name in "out.npz", "out.csv", "out.lmdb", "out.idx":
        stoker("convert", tmp_path / "in.npz", tmp_path / name)

    archive = np.load(tmp_path / "out.npz")
    assert archive["data"].dtype == features.dtype
    assert_array_equal(archive["data"], features)
    assert_array_equal(archive["label"], LABELS)

    text = np.loadtxt(tmp_path / "out.csv", np.float32, delimiter=",", skiprows=1)
    assert_array_equal(text, table(features, LABELS))

    datums = read_datums(tmp_path / "out.lmdb")
    values = np.array([list(datum.data or datum.float_data) for datum in datums])
    assert_array_equal(table(values, [datum.label for datum in datums]), table(features, LABELS))
    shape = (datums[0].channels, datums[0].height, datums[0].width)
    assert shape == (*features.shape, 1, 1)[1:4]

    words = np.fromfile(tmp_path / "out.idx", ">u4", 1 + features.ndim)
    assert tuple(words[1:]) == features.shape
    stored = np.fromfile(
        tmp_path / "out.idx", features.dtype.newbyteorder(">"), offset=words.nbytes
    )
    assert_array_equal(stored, features.ravel())
    assert_array_equal(np.fromfile(tmp_path / "out-labels.idx", ">i4", offset=8), LABELS)
