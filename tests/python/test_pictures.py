import io
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import Datum, cat, complaint, stoker, write_datums, write_records

COLOURS = np.random.default_rng(0).integers(256, size=(3, 4, 3), dtype=np.uint8)
PICTURE = Image.fromarray(COLOURS).resize((32, 24), Image.BICUBIC)


def encoded(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def database(path, *files):
    return write_datums(path, [Datum(data=file, encoded=True, label=7) for file in files])


def planes(picture):
    return np.atleast_3d(picture).transpose(2, 0, 1).ravel()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", mode) for mode in ("RGB", "RGBA", "P", "L", "1")]
    + [("JPEG", mode) for mode in ("RGB", "L", "CMYK")],
)
def test_pictures_decode_as_pillow_decodes_them(tmp_path, kind, mode):
    file = encoded(PICTURE.convert(mode), kind)
    expected = Image.open(io.BytesIO(file)).convert("L" if mode in ("L", "1") else "RGB")
    (row,) = cat(database(tmp_path, file))
    assert_allclose(row[:-1], planes(expected), atol=0 if kind == "PNG" else 2)
    assert row[-1] == 7


def test_bgr_is_caffes_order(tmp_path):
    (row,) = cat(database(tmp_path, encoded(PICTURE, "PNG")), "--bgr")
    assert_array_equal(row[:-1], planes(np.array(PICTURE)[..., ::-1]))


def test_sizes_that_differ_need_a_shape(tmp_path):
    small = PICTURE.resize((9, 7))
    path = database(tmp_path, encoded(PICTURE, "PNG"), encoded(small, "PNG"))
    assert "3x7x9, but the first is 3x24x32. Set --shape" in complaint("cat", path)
    assert cat(path, "--resize", "10x12").shape == (2, 361)
    assert stoker("cat", path, "--pixels", "grey").stdout.count(b",") == 24 * 32 + 7 * 9
    for row, picture in zip(cat(path, "--shape", "3x10x12"), (PICTURE, small), strict=True):
        assert_allclose(row[:-1], planes(picture.resize((12, 10), Image.BILINEAR)), atol=1)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_truncated_picture_is_not_filled_in(tmp_path, kind):
    file = encoded(PICTURE, kind)
    message = complaint("cat", database(tmp_path, file, file[:-60]))
    assert f'key "00000001" (sample 1): the {kind} cannot be decoded' in message


def test_a_huge_picture_is_refused_by_its_header(tmp_path):
    file = encoded(PICTURE, "PNG")
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + file[24:29]
    huge = file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]
    assert "60000x60000 pixels, and the limit" in complaint("cat", database(tmp_path, huge))


def test_a_slip_in_a_scan_header_loses_no_pixel(tmp_path):
    file = encoded(PICTURE, "JPEG")
    last_coefficient = file.index(b"\xff\xda") + 12
    assert file[last_coefficient] == 63
    slipped = file[:last_coefficient] + b"\0" + file[last_coefficient + 1 :]
    assert_array_equal(*cat(database(tmp_path / "whole", file, slipped)))
    assert "cannot be decoded" in complaint("cat", database(tmp_path / "cut", slipped[:-60]))


def test_a_palette_read_as_brightness_is_doubted(tmp_path):
    path = database(tmp_path / "palette", encoded(PICTURE.convert("P"), "PNG"))
    assert "palette" in complaint("cat", path, "--shape", "1x24x32", status=0)
    assert not stoker("cat", path).stderr
    grey = database(tmp_path / "grey", encoded(PICTURE.convert("L").convert("P"), "PNG"))
    assert not stoker("cat", grey, "--shape", "1x24x32").stderr


def test_tensor_protos_may_hold_picture_files(tmp_path):
    def nested(tag, body):
        return bytes([tag << 3 | 2, len(body) & 127 | 128, len(body) >> 7]) + body

    def record(*files):
        strings = b"\x10\x04" + b"".join(nested(6, file) for file in files)
        return nested(1, strings) + nested(1, b"\x10\x02\x20\x07")

    file = encoded(PICTURE, "PNG")
    path = write_records(tmp_path, {b"0": record(file), b"1": record(file, file)})
    assert "2 strings" in complaint("cat", path)
    first = path, "--skip-keys", "1"
    assert_array_equal(cat(*first), [[*planes(PICTURE), 7]])
    assert_array_equal(cat(*first, "--bgr")[0, :-1], planes(np.array(PICTURE)[..., ::-1]))
    assert cat(*first, "--shape", "1x2x3").shape == (1, 7)
