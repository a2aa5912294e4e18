"""Decoding and resizing, against Pillow."""

import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps
from support import cat, complaint, stoker

RANDOM = np.random.default_rng(0)
PICTURE = Image.fromarray(RANDOM.integers(256, size=(21, 35, 4), dtype=np.uint8))
FILTERS = {"bilinear": Image.BILINEAR, "bicubic": Image.BICUBIC, "nearest": Image.NEAREST}
KINDS = {
    "JPEG": "RGB L CMYK",
    "PNG": "RGB RGBA L LA P 1",
    "WEBP": "RGB RGBA",
    "BMP": "RGB L P 1",
    "PPM": "RGB L 1",
}


def planes(picture):
    return np.atleast_3d(picture).transpose(2, 0, 1).ravel()


def saved(folder, picture, kind, **options):
    """Under a name that says nothing, in a folder of its own."""
    folder.mkdir(exist_ok=True)
    picture.save(folder / "picture", kind, **options)
    return folder / "picture"


def require_codec(folder):
    done = stoker("info", folder, status=None)
    if b"built without a decoder" in done.stderr:
        pytest.skip("this build lacks the decoder")


@pytest.mark.parametrize(
    ("kind", "mode"), [(kind, mode) for kind, modes in KINDS.items() for mode in modes.split()]
)
def test_every_kind_decodes_as_in_pillow(tmp_path, kind, mode):
    source = PICTURE if "A" in mode else PICTURE.convert("RGB")
    expected = Image.open(saved(tmp_path, source.convert(mode), kind))
    require_codec(tmp_path)
    colour = expected.convert("RGB")
    assert_array_equal(cat(tmp_path), [planes(colour)])
    assert_array_equal(cat(tmp_path, "--bgr"), [planes(np.array(colour)[..., ::-1])])
    assert_array_equal(cat(tmp_path, "--pixels", "grey"), [planes(colour.convert("L"))])
    assert_array_equal(cat(tmp_path, "--pixels", "stored"), [planes(expected)])


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_file_is_not_filled_in(tmp_path, kind):
    path = saved(tmp_path, PICTURE.convert("RGB"), kind)
    require_codec(tmp_path)
    path.write_bytes(path.read_bytes()[:-40])
    assert 'picture": the' in complaint("cat", tmp_path)


def test_sixteen_bits_are_kept_or_scaled(tmp_path):
    values = RANDOM.integers(65536, size=(5, 7), dtype=np.uint16)
    Image.fromarray(values).save(tmp_path / "a.png")
    (tmp_path / "b.pgm").write_bytes(b"P5 7 5 65535\n" + values.astype(">u2").tobytes())
    assert_array_equal(cat(tmp_path, "--pixels", "stored"), [values.ravel()] * 2)
    assert_array_equal(
        cat(tmp_path, "--pixels", "grey"), [values.ravel() >> 8, np.rint(values.ravel() / 257)]
    )
    PICTURE.save(tmp_path / "c.png")
    message = complaint("cat", tmp_path, "--pixels", "stored")
    assert 'c.png": the picture has 4 channels of 8 bits, but the first has 1 of 16' in message


def test_pnm_may_be_text_with_any_greatest_value(tmp_path):
    (tmp_path / "a.pgm").write_text("P2\n# made by hand\n3 1\n15\n0 5\n15\n")
    (tmp_path / "b.pbm").write_text("P1 3 1 010\n")
    assert_array_equal(cat(tmp_path, "--pixels", "grey"), [[0, 85, 255], [255, 0, 255]])
    assert_array_equal(cat(tmp_path / "a.pgm", "--pixels", "stored"), [[0, 5, 15]])
    (tmp_path / "table").write_text("P1 3 1\nP2 4 0\n")
    assert_array_equal(cat(tmp_path / "table", "--skip", "0"), [[3, 1], [4, 0]])


def test_too_many_pixels_are_refused_by_the_header(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 9000 9000 255\n\0")
    assert "9000x9000 pixels, and the limit" in complaint("cat", tmp_path)
    (tmp_path / "a.pgm").write_bytes(b"P5 70000 1 255\n" + bytes(70000))
    assert "limit of 65535" in complaint("cat", tmp_path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_if_asked(tmp_path, orientation):
    order = "<>"[orientation % 2]
    entry = struct.pack(f"{order}HIHHHIHH", 42, 8, 1, 0x112, 3, 1, orientation, 0) + bytes(4)
    exif = b"Exif\0\0" + (b"II" if order == "<" else b"MM") + entry
    stored = Image.open(saved(tmp_path, PICTURE.convert("RGB"), "JPEG", exif=exif))
    assert_array_equal(cat(tmp_path), [planes(stored)])
    upright = ImageOps.exif_transpose(stored)
    assert_array_equal(cat(tmp_path, "--exif-orientation"), [planes(upright)])
    found = cat(tmp_path, "--exif-orientation", "--resize", "9x13")
    assert_array_equal(found, [planes(across_first(upright, 13, 9, Image.BILINEAR))])


def across_first(picture, width, height, resample):
    """Pillow 13 may go down first."""
    return picture.resize((width, picture.height), resample).resize((width, height), resample)


@pytest.mark.parametrize("name", FILTERS)
def test_resizing_is_pillows_to_the_bit(tmp_path, name):
    pictures = []
    for number in range(12):
        shape = *RANDOM.integers(1, 400 if number % 2 else 65, size=2), 3
        file = io.BytesIO()
        Image.fromarray(RANDOM.integers(256, size=shape, dtype=np.uint8)).save(file, "JPEG")
        (tmp_path / f"{number:02}.jpg").write_bytes(file.getvalue())
        pictures.append(Image.open(file))
    for height, width in [(1, 1), (64, 64), *RANDOM.integers(1, 100, size=(4, 2))]:
        assert_array_equal(
            cat(tmp_path, "--resize", f"{height}x{width}", "--filter", name),
            [planes(across_first(each, width, height, FILTERS[name])) for each in pictures],
        )


def test_a_palette_mask_keeps_its_indices(tmp_path):
    mask = Image.fromarray(RANDOM.choice(np.uint8([0, 7, 255]), size=(64, 90)))
    mask.putpalette(RANDOM.bytes(768))
    found = cat(saved(tmp_path, mask, "PNG"), "--pixels", "stored", "--resize", "224")
    assert_array_equal(found, [planes(mask.resize((315, 224), Image.NEAREST))])
