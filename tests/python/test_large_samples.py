"""The command makes no wider copy of a sample, which could pass the limit on its size."""

import json

import numpy as np
from numpy.testing import assert_array_equal
from PIL import Image
from support import cat, stoker


def test_a_sample_too_large_for_f64(tmp_path):
    picture = np.zeros((1, 5800, 5800), np.uint8)
    picture[0, 2900:] = 200
    np.save(tmp_path / "x.npy", picture)
    (field,) = json.loads(stoker("info", tmp_path / "x.npy", "--json").stdout)["fields"]
    assert (field["max"], field["mean"]) == (200, [100])
    stoker("show", tmp_path / "x.npy", "-o", tmp_path / "sheet.png")
    sheet = Image.open(tmp_path / "sheet.png")
    assert [sheet.getpixel((20, y)) for y in (20, 200)] == [(0, 0, 0), (255, 255, 255)]


def test_every_f16_is_read_as_it_is_stored(tmp_path):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(1, -1)
    np.save(tmp_path / "x.npy", halves)
    assert_array_equal(cat(tmp_path / "x.npy").astype(np.float32), halves.astype(np.float32))


def test_a_line_longer_than_a_piece_of_output_is_whole(tmp_path):
    values = np.arange(600_000).reshape(2, -1)
    np.save(tmp_path / "x.npy", values)
    assert_array_equal(cat(tmp_path / "x.npy"), values)
