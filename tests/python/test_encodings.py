"""Text in any encoding reads the same, and bytes that belie a named one are an error."""

import gzip
import json

import pytest
from support import complaint, stoker


def classes(*arguments, **options):
    found = json.loads(stoker("info", *arguments, "--json", **options).stdout)
    return [entry["name"] for entry in found["classes"]]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "é😀"),
        ("latin-1", "Ã©"),
        ("utf-16le", "é😀"),
        ("utf-16be", "é😀"),
        ("UTF-32LE", "é😀"),
        ("cp1251", "кот"),
        ("cp1255", "שלום"),  # whose last letter iconv holds back
        ("shift_jis", "表"),
        ("iso-2022-jp", "猫"),
    ],
)
def test_a_named_encoding_is_read_across_buffers(tmp_path, encoding, name):
    rows = 40_000
    text = ("x,label" + f"\n1,a\n22,{name}" * rows).encode(encoding)
    (tmp_path / "a").write_bytes(text)
    flags = "--encoding", encoding, "--stream", "--classes", f"a,{name}"
    assert stoker("cat", tmp_path / "a", *flags).stdout == b"1,0\n22,1\n" * rows
    assert classes("-", "--encoding", encoding, input=gzip.compress(text)) == ["a", name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_a_mark_or_latin1_names_need_no_option(encoding):
    assert classes("-", input="x,label\n1,a\n2,é\n".encode(encoding)) == ["a", "é"]


def test_a_lone_surrogate_is_an_error_only_in_a_named_encoding():
    text = "\ufeffx,label\n1,a\n2,\ud83d".encode("utf-16le", "surrogatepass")
    assert classes("-", input=text) == ["a", "\ufffd"]
    assert "line 3" in complaint("cat", "-", "--encoding", "utf-16le", input=text)
    assert "truncated" in complaint("cat", "-", input=text[:-1])


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
@pytest.mark.parametrize("rows", [2, 100_000])
@pytest.mark.parametrize("how", [[], ["--stream"]])
def test_invalid_bytes_are_placed(tmp_path, encoding, rows, how):
    (tmp_path / "a").write_bytes(b"1,0\n" * rows + b"# \x81\n1,0\n")
    message = complaint("cat", tmp_path / "a", "--encoding", encoding, *how)
    for part in f"line {rows + 1}:", f"byte {4 * rows + 2} ", "\\x81", "--encoding":
        assert part in message


@pytest.mark.parametrize("name", ["klingon", "", " ", "utf-8//IGNORE"])
def test_an_unknown_encoding_is_bad_usage(name):
    assert "iconv -l" in complaint("cat", "-", "--encoding", name, input=b"1,0\n", status=2)


@pytest.mark.parametrize("flags", [[], ["--encoding", "utf-8"], ["--encoding", "UTF8"]])
def test_utf8_needs_no_temporary_file(tmp_path, monkeypatch, flags):
    (tmp_path / "a").write_bytes("x,label\n1,a\n2,é\n".encode())
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert classes(tmp_path / "a", *flags) == ["a", "é"]


def test_latin1_may_have_a_mark_or_a_delimiter_beyond_ascii():
    command = "cat", "-", "--encoding", "latin-1"
    assert stoker(*command, input=b"\xef\xbb\xbf1,0\n").stdout == b"1,0\n"
    assert stoker(*command, "--delimiter", "\udca7", input=b"1\xa70\n").stdout == b"1,0\n"


def test_json_keeps_integers_and_escapes_controls():
    name = "é\x1b\x7f\x9b"
    printed = stoker("info", "-", "--json", input=f"x,label\n0,a\n255,{name}\n".encode()).stdout
    assert not set(name[1:]) & set(printed.decode())
    found = json.loads(printed)
    assert found["classes"][1] == {"label": 1, "name": name, "count": 1}
    assert [repr(found["fields"][0][key]) for key in ("min", "max", "mean")] == [
        "0",
        "255",
        "[127.5]",
    ]
