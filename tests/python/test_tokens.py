"""Token files, as their own tools write them, through the command."""

import gzip
import json
import struct

import numpy as np
import pytest
from support import cat, complaint, stoker

TOKENS = np.random.default_rng(0).integers(50_257, size=1000).astype(np.uint16)


def llmc(path, tokens, version=None):
    magic, usual = (20240520, 1) if tokens.itemsize == 2 else (20240801, 7)
    header = struct.pack("<3i1012x", magic, version or usual, len(tokens))
    path.write_bytes(header + tokens.tobytes())
    return path


def megatron(prefix, sequences):
    lengths = np.array([len(each) for each in sequences], np.int32)
    starts = 2 * (lengths.cumsum(dtype=np.int64) - lengths)
    header = struct.pack("<9sQBQQ", b"MMIDIDX", 1, 8, len(lengths), 2)
    documents = struct.pack("<2q", 0, len(lengths))
    prefix.with_suffix(".idx").write_bytes(
        header + lengths.tobytes() + starts.tobytes() + documents
    )
    np.concatenate(sequences).tofile(prefix.with_suffix(".bin"))
    return prefix


def test_every_command_knows_megatron(tmp_path):
    sequences = np.split(TOKENS, [3, 3, 400])
    path = megatron(tmp_path / "web", sequences)
    assert stoker("cat", path).stdout.decode().splitlines() == [
        ",".join(map(str, each)) for each in sequences
    ]
    (field,) = json.loads(stoker("info", path, "--json").stdout)["fields"]
    assert (field["shape"], field["min_shape"], field["max_shape"]) == ([-1], [0], [600])
    assert field["mean"] == [pytest.approx(TOKENS.mean())]
    assert b"resident" in stoker("bench", path, "--seconds", 0.01).stdout
    assert (
        b"resident" in stoker("bench", path, "--window", 9, "--shift", 1, "--seconds", 0.01).stdout
    )

    assert "--window" in complaint("convert", path, tmp_path / "a.npz", status=None)
    stoker("convert", path, tmp_path / "a.npz", "--window", 10)
    assert np.array_equal(np.load(tmp_path / "a.npz")["data"], TOKENS.reshape(-1, 10))


def test_a_bare_file_needs_its_dtype(tmp_path):
    TOKENS.tofile(tmp_path / "val.bin")
    assert "--raw" in complaint("cat", tmp_path / "val.bin")
    assert np.array_equal(cat(tmp_path / "val.bin", "--raw", "u16")[:, 0], TOKENS)
    assert np.array_equal(cat("-", "--raw", "u16", input=TOKENS.tobytes())[:, 0], TOKENS)
    assert "whole samples" in complaint("cat", "-", "--raw", "u16", input=b"abc")


def test_windows_have_next_tokens_for_labels(tmp_path):
    TOKENS.tofile(tmp_path / "val.bin")
    flags = "--raw", "u16", "--window", 64, "--stride", 10, "--shift", 1
    spans = np.lib.stride_tricks.sliding_window_view(TOKENS, 65)[::10]
    assert np.array_equal(
        cat(tmp_path / "val.bin", *flags), np.hstack([spans[:, :-1], spans[:, 1:]])
    )


def test_wide_tokens_read_as_narrow_are_doubted(tmp_path):
    for dtype, doubts in (np.uint32, 1), (np.uint16, 0):
        TOKENS.astype(dtype).tofile(tmp_path / "val.bin")
        found = json.loads(stoker("info", tmp_path / "val.bin", "--raw", "u16", "--json").stdout)
        assert len(found["doubts"]) == doubts


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32])
def test_llmc(tmp_path, dtype):
    path = llmc(tmp_path / "val.bin", TOKENS.astype(dtype))
    assert np.array_equal(cat(path)[:, 0], TOKENS)
    assert np.array_equal(cat("-", input=gzip.compress(path.read_bytes()))[:, 0], TOKENS)
    assert "without --raw" in complaint("cat", path, "--raw", "u16")
    assert "truncated" in complaint("cat", "-", input=path.read_bytes()[:-4])
    assert "version 3" in complaint("cat", llmc(path, TOKENS.astype(dtype), 3))
