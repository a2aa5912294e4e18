"""The download script, against a folder."""

import hashlib
import shutil
import subprocess
import tarfile

import pytest
from support import ROOT


@pytest.fixture
def download(tmp_path):
    """A copy of the script whose table of files lists those in `mirror`."""
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/a.gz").write_bytes(b"digits")
    with tarfile.open(tmp_path / "mirror/b.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "mirror/a.gz", "inner/batch.bin")
    with open(tmp_path / "downloads.txt", "w") as listing:
        for name, file in ("mnist", "a.gz"), ("cifar10", "b.tar.gz"):
            digest = hashlib.sha256((tmp_path / "mirror" / file).read_bytes()).hexdigest()
            print(name, digest, f"file:///absent/{file}", file=listing)
    script = shutil.copy(ROOT / "data/download", tmp_path)
    return lambda name: subprocess.run(
        [script, name, tmp_path / "mirror"], capture_output=True, text=True, check=False
    )


def test_files_arrive_once_and_archives_are_unpacked(download, tmp_path):
    assert download("mnist").returncode == 0
    assert download("cifar10").returncode == 0
    assert (tmp_path / "mnist/a.gz").read_bytes() == b"digits"
    assert (tmp_path / "cifar10/batch.bin").read_bytes() == b"digits"
    (tmp_path / "mirror/a.gz").unlink()
    assert download("mnist").returncode == 0


def test_a_wrong_checksum_leaves_nothing(download, tmp_path):
    (tmp_path / "mirror/a.gz").write_bytes(b"<html>")
    done = download("mnist")
    assert done.returncode == 1
    assert "SHA-256" in done.stderr
    assert not list((tmp_path / "mnist").iterdir())


def test_an_unknown_name_is_bad_usage(download):
    assert download("imagenet").returncode == 2
