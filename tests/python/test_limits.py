"""Past a limit the refusal is clear, and below it the work fits, under a cap on memory."""

import gzip
import resource
import struct

import pytest
from support import complaint, stoker


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def endless(start, filler):
    return gzip.compress(start) + gzip.compress(filler * (1 << 24), 1) * 70


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (lambda: endless(b"1,2\n", b"7"), "longer than the limit"),
        (lambda: endless(b'1,2\n"', b"\n"), "never closed"),
        (lambda: b"1," * 3_000_000 + b"1\n", "limit of 1048576 columns"),
        (lambda: b"\0\0\x08\3" + struct.pack(">III", 1, 1 << 20, 1 << 20), "limit of 256.0 MiB"),
        (lambda: gzip.compress(b"\0\0\x08\2" + struct.pack(">II", 1 << 31, 784)), "cannot unpack"),
        (lambda: b"\x93NUMPY\2\0\xff\xff\xff\xff{", "claims a header"),
    ],
)
def test_past_a_limit(tmp_path, contents, cause):
    (tmp_path / "file").write_bytes(contents())
    assert cause in complaint("cat", tmp_path / "file", preexec_fn=capped)


def test_a_million_columns_are_within_them(tmp_path):
    text = b"1," * 1_000_000 + b"0\n" + b"2," * 1_000_000 + b"1\n"
    (tmp_path / "wide").write_bytes(text * 2)
    assert stoker("cat", tmp_path / "wide", "--threads", 1, preexec_fn=capped).stdout == text * 2
