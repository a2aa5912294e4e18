"""An interrupted conversion leaves things as they were."""

import signal
import subprocess

import pytest
from support import BIN, cat

ROWS = b"1,2,3,0\n4,5,6,1\n" * 100_000


def converting(output, number, disposition):
    """Returns a conversion that has written something, and whose pipe stays open."""
    process = subprocess.Popen(
        [BIN / "stoker", "convert", "-", output, "--force"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, disposition),
    )
    process.stdin.write(ROWS)  # returns once most has been read
    process.stdin.flush()
    return process


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("out.lmdb", signal.SIGINT),
        ("out.csv", signal.SIGTERM),
        ("out.npz", signal.SIGHUP),
        ("out.idx", signal.SIGINT),
    ],
)
def test_only_its_own_partial_output_is_removed(tmp_path, name, number):
    before = {tmp_path / name, tmp_path / f"{name}.partial-0-1"}
    for path in before:
        path.write_text("precious")
    with converting(tmp_path / name, number, signal.SIG_DFL) as process:
        assert set(tmp_path.iterdir()) > before
        process.send_signal(number)
        assert process.wait() == -number
    assert set(tmp_path.iterdir()) == before
    assert {path.read_text() for path in before} == {"precious"}


def test_an_output_behind_a_link_is_cleaned_up_too(tmp_path):
    target = tmp_path / "elsewhere" / ("x" * 240)
    target.parent.mkdir()
    target.touch()
    (tmp_path / "out.csv").symlink_to(target)
    with converting(tmp_path / "out.csv", signal.SIGINT, signal.SIG_DFL) as process:
        process.send_signal(signal.SIGINT)
        process.wait()
    assert list(target.parent.iterdir()) == [target]


def test_nohup_still_works(tmp_path):
    with converting(tmp_path / "out.csv", signal.SIGHUP, signal.SIG_IGN) as process:
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    assert len(cat(tmp_path / "out.csv")) == 200_000
