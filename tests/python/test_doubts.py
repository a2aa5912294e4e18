"""How the command voices doubts, and records that are no samples."""

import json
import pickle
import struct

import pytest
from PIL import Image
from support import Datum, cat, complaint, stoker, write_datums, write_records

ROUNDED = b"a,b,c,d,y\n33554433,2,3,4,0\n5,6,7,8,1\n"


def datum(*values, label=0):
    return Datum(channels=len(values), height=1, width=1, data=bytes(values), label=label)


def test_info_lists_doubts_from_files_and_pipes(tmp_path):
    (tmp_path / "t.csv").write_bytes(ROUNDED)
    for path in tmp_path / "t.csv", "-":
        done = stoker("info", path, input=ROUNDED)
        assert (done.stdout.count(b"doubt: "), done.stderr) == (1, b"")
        (doubt,) = json.loads(stoker("info", path, "--json", input=ROUNDED).stdout)["doubts"]
        assert "line 2, column 0" in doubt
        assert "--dtype" in doubt
    exact = stoker("info", "-", "--json", "--dtype", "i64", input=ROUNDED)
    assert json.loads(exact.stdout)["doubts"] == []


@pytest.mark.parametrize(
    "command",
    [
        ["cat"],
        ["show", "-o", "a.png"],
        ["bench", "--seconds", 0.01],
        ["convert", "a.npz", "--dtype", "f32"],
    ],
)
def test_other_commands_print_a_doubt_once(tmp_path, command):
    (tmp_path / "t.csv").write_bytes(ROUNDED)
    done = stoker(command[0], "t.csv", *command[1:], cwd=tmp_path)
    assert done.stderr.count(b"stoker: doubt: ") == 1
    assert b"doubt" not in done.stdout


def test_convert_doubts_no_rounding_that_it_avoids(tmp_path):
    (tmp_path / "t.csv").write_bytes(ROUNDED)
    assert not stoker("convert", "t.csv", "a.npz", cwd=tmp_path).stderr


def test_a_missing_label_is_doubted_until_the_remedy_is_followed():
    text = b"area,price\n,7\n5,\n"
    done = stoker("cat", "-", "--missing", 0, input=text)
    assert done.stdout == b"0,7\n5,0\n"
    assert b"line 3" in done.stderr
    assert b"set it to nan and --label-dtype to f64" in done.stderr
    done = stoker("cat", "-", "--missing", "nan", "--label-dtype", "f64", input=text)
    assert (done.stdout, done.stderr) == (b"nan,7\n5,nan\n", b"")


def test_quotes_can_be_turned_off():
    text = b'"A" grade\t1\t0\nplain\t2\t1\n'
    assert "--quotes" in complaint("cat", "-", "--skip", 0, input=text)
    assert cat("-", "--skip", 0, "--quotes", "no", input=text).tolist() == [[1, 0], [2, 1]]


@pytest.mark.parametrize(
    "extra",
    [
        {b"num-samples": b"2"},
        {b"count": struct.pack("<q", 2)},
        {b"__len__": pickle.dumps(2), b"__keys__": pickle.dumps([b"a", b"size"])},
    ],
)
def test_a_count_of_the_records_is_no_sample(tmp_path, extra):
    samples = {b"a": datum(5).SerializeToString(), b"size": datum(6, label=1).SerializeToString()}
    path = write_records(tmp_path / "db", samples | extra)
    assert cat(path).tolist() == [[5, 0], [6, 1]]
    assert stoker("info", path).stdout.count(b"left out key") == len(extra)
    assert "no samples" in complaint("cat", write_records(tmp_path / "bare", extra))


def test_any_other_record_can_be_left_out_by_its_key(tmp_path):
    path = write_records(tmp_path, {b"1": datum(5).SerializeToString(), b"author": b"me"})
    assert "--skip-keys" in complaint("cat", path)
    assert cat(path, "--skip-keys", "author,absent").tolist() == [[5, 0]]


def test_bgr_leaves_raw_records_alone_but_shows_true_colours(tmp_path):
    path = write_datums(tmp_path / "db", [datum(9, 0, 0)])
    done = stoker("cat", path, "--bgr")
    assert done.stdout == b"9,0,0,0\n"
    assert b"--bgr reorders only" in done.stderr
    for flags, colour in ([], (255, 0, 0)), (["--bgr"], (0, 0, 255)):
        stoker("show", path, *flags, "-o", tmp_path / "sheet.png")
        assert Image.open(tmp_path / "sheet.png").getpixel((20, 20)) == colour
