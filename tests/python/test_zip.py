"""The forms that an npz's zip archive takes, whole and damaged."""

import io
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import cat, complaint, stoker, table

# It holds the signature of a data descriptor, which must not be taken for the member's end.
X = np.frombuffer(b"PK\7\x08" * 3 + bytes(range(12)), np.uint8).reshape(3, 8)
Y = np.arange(3)


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zipped(method=zipfile.ZIP_STORED, kind=io.BytesIO, zip64=True):
    buffer = kind()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, array in ("x", X), ("y", Y):
            with archive.open(f"{name}.npy", "w", force_zip64=zip64) as member:
                np.lib.format.write_array(member, array)
    return buffer.getvalue()


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("kind", [io.BytesIO, Unseekable])
@pytest.mark.parametrize("zip64", [False, True])
def test_with_and_without_zip64_and_data_descriptors(method, kind, zip64):
    whole = zipped(method, kind, zip64)
    assert_array_equal(cat("-", input=whole), table(X, Y))
    assert "truncated" in complaint("cat", "-", input=whole[: whole.index(b"PK\1\2")])


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "absent"])
def test_names_do_not_depend_on_the_locale(tmp_path, monkeypatch, locale):
    monkeypatch.setenv("LC_ALL", locale)
    np.savez(tmp_path / "a.npz", **{"größe": X, "猫": Y})
    assert_array_equal(cat(tmp_path / "a.npz", "--data", "größe", "--label", "猫"), table(X, Y))


def test_only_the_members_in_use_are_read():
    damaged = zipped().replace(X.tobytes(), X.tobytes()[::-1])
    assert 'member "x"' in complaint("cat", "-", input=damaged)
    assert_array_equal(cat("-", "--data", "y", input=damaged).ravel(), Y)


def test_a_directory_that_contradicts_a_member_is_an_error():
    damaged = bytearray(zipped())
    damaged[damaged.index(b"PK\1\2") + 16] ^= 1  # the checksum
    assert "damaged" in complaint("cat", "-", input=damaged)


def test_other_archives_say_what_they_are():
    assert "numpy.savez" in complaint("cat", "-", input=zipped(zipfile.ZIP_BZIP2))
    assert "no npy arrays" in complaint("cat", "-", input=b"PK\5\6" + bytes(18))


def test_a_stream_of_unknown_length_is_written(tmp_path):
    stoker("convert", "-", tmp_path / "a.npz", input=b"1,2,0\n3,4,1\n")
    with np.load(tmp_path / "a.npz") as archive:
        assert_array_equal(table(archive["data"], archive["label"]), [[1, 2, 0], [3, 4, 1]])
