"""A build without Apache Arrow knows its formats, and says how to get it."""

import pytest
from support import complaint


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.parquet", b"PAR1\x15\x04"),
        ("a.feather", b"ARROW1\0\0"),
        ("a.arrow", b"\xff\xff\xff\xff\x78\0\0\0\x10\0\0\0"),
    ],
)
def test_the_remedy(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(100))
    for path in tmp_path / name, tmp_path:
        message = complaint("cat", path)
        assert name in message
        assert "built without Apache Arrow. Install libparquet" in message
