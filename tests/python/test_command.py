import gzip
import json
import resource
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import BIN, ROOT, cat, complaint, stoker

TABLE = b"x,y,kind\n0.1,2,dog\n3,-4e-07,cat\n5,6,dog\n"
PRINTED = b"0.1,2,1\n3,-4e-07,0\n5,6,1\n"


@pytest.fixture
def pets(tmp_path):
    (tmp_path / "pets.csv").write_bytes(TABLE)
    return tmp_path / "pets.csv"


def test_cat_prints_the_shortest_exact_form_from_files_pipes_and_gzip(pets):
    assert stoker("cat", pets).stdout == PRINTED
    assert stoker("cat", "-", input=TABLE).stdout == PRINTED
    members = gzip.compress(TABLE[:14]) + gzip.compress(TABLE[14:])
    assert stoker("cat", "-", input=members).stdout == PRINTED
    assert "truncated" in complaint("cat", "-", input=members[:-9])


def test_cat_follows_its_flags(pets, tmp_path):
    assert cat(pets, "--label", "y", "--skip", "kind,0").tolist() == [[2], [-4e-07], [6]]
    assert cat("-", "--missing", "9", "--label", "none", input=b"1,2\n?,4\n")[1, 0] == 9
    (tmp_path / "y").write_text("7\n8\n")
    assert cat("-", "--labels", tmp_path / "y", input=b"1\n2\n").tolist() == [[1, 7], [2, 8]]
    shuffled = stoker("cat", pets, "--order", "shuffle", "--seed", 2).stdout
    assert shuffled != PRINTED
    assert sorted(shuffled.split()) == sorted(PRINTED.split())


def test_the_flags_for_columns_reach_a_file_of_labels(tmp_path):
    np.save(tmp_path / "x.npy", [[5], [6]])
    labels = tmp_path / "y.csv"
    both = tmp_path / "x.npy", "--labels", labels
    labels.write_text("id,kind\na.png,1\nb.png,0\n")
    assert "--label" in complaint("cat", *both, status=2)
    assert cat(*both, "--label", "kind", "--skip", "id").tolist() == [[5, 1], [6, 0]]
    labels.write_text("0\n7\n8\n")
    assert "--header" in complaint("cat", *both)
    assert cat(*both, "--header", "yes").tolist() == [[5, 7], [6, 8]]
    labels.write_text("1 0\n0 1\n")
    assert cat(*both).tolist() == [[5, 1, 0], [6, 0, 1]]


def test_two_tables_share_the_flags_that_fit_both(tmp_path):
    both = tmp_path / "x.csv", "--labels", tmp_path / "y.csv"
    both[0].write_text("id,a,b\np,1,2\nq,3,4\n")
    both[2].write_text("id,kind\np,7\nq,8\n")
    assert cat(*both, "--label", "kind", "--skip", "id,b").tolist() == [[1, 7], [3, 8]]
    both[0].write_text("400\n1\n3\n")
    for labels in "7\n8\n", "0\n7\n8\n":
        both[2].write_text(labels)
        assert cat(*both, "--header", "yes").tolist() == [[1, 7], [3, 8]]


def test_labels_may_be_any_member_of_an_npz(tmp_path):
    np.savez(tmp_path / "y.npz", y_train=[7, 8], y_test=[9])
    flags = "--labels", tmp_path / "y.npz", "--label", "y_train"
    assert cat("-", *flags, input=b"1\n3\n").tolist() == [[1, 7], [3, 8]]


def test_info_sees_channels_that_come_last(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((2, 8, 8, 3)) * [1, 2, 3])
    found = json.loads(stoker("info", tmp_path / "x.npy", "--json").stdout)
    assert found["fields"][0]["mean"] == [1, 2, 3]


def test_info_prints_json_for_a_file_that_does_not_open():
    done = stoker("info", "-", "--json", input=b"a,b\n", status=1)
    assert "only a header" in json.loads(done.stdout)["errors"][0]


def test_no_output_lands_where_it_was_not_meant_to(pets):
    assert "standard output" in complaint("convert", pets, "-", "--to", "csv", status=2)
    assert "compresses" in complaint("convert", pets, f"{pets}.gz", "--to", "csv", status=2)
    same = "x.idx", "--force", "--labels-output", pets.with_name("x.idx")
    assert "would be lost" in complaint("convert", pets, *same, cwd=pets.parent, status=2)
    assert ".png" in complaint("show", pets, "--shape", "1x2", "-o", pets, status=2)
    assert pets.read_bytes() == TABLE


def test_info_measures_everything(pets):
    found = json.loads(stoker("info", pets, "--json").stdout)
    data = found["fields"][0]
    assert (found["samples"], found["resident_bytes"]) == (3, 48)
    assert (data["dtype"], data["shape"], data["max"]) == ("f32", [2], 6)
    assert data["mean"] == pytest.approx([2.7, 8 / 3])
    assert data["deviation"] == pytest.approx(np.std([[0.1, 2], [3, 0], [5, 6]], axis=0))
    assert [(c["name"], c["count"]) for c in found["classes"]] == [("cat", 1), ("dog", 2)]
    assert any("--delimiter" in guess for guess in found["guesses"])
    assert b'2 classes: 0 "cat": 1, 1 "dog": 2' in stoker("info", pets).stdout


def test_info_lists_the_first_bad_rows():
    text = b"1,2,0\n3,4,1\n" + b"5,\x1b\xff,0\n6,7,1\n" * 20
    done = stoker("info", "-", "--json", input=text, status=1)
    errors = json.loads(done.stdout)["errors"]
    assert [error.split(",")[1] for error in errors] == [f" line {n}" for n in (3, 5, 7, 9, 11)]
    assert b"\x1b" not in done.stdout + done.stderr


def test_the_status_tells_bad_data_from_bad_usage(pets):
    assert "No such file" in complaint("cat", pets.with_name("absent"))
    assert "--missing" in complaint("cat", "-", input=b"1,2,0\n,4,1\n")
    for flags in ["--nonsense"], ["--dtype", "f7"], ["--label", "z"], ["--data", "z"]:
        done = stoker("cat", pets, *flags, status=2)
        assert flags[0].encode() in done.stderr
        assert done.stdout == b""


def test_a_flag_that_the_format_would_ignore_is_refused(pets):
    digits = ROOT / "data/digits/t10k-labels-idx1-ubyte.gz"
    cases = (pets, "--classes", 10), (digits, "--classes", "a,b"), (digits, "--label-dtype", "u8")
    for case in *cases, (digits, "--data", "x"):
        assert "has no meaning" in complaint("cat", *case, status=2)


def test_show_draws_the_transformed_samples(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.array([[[9, 0, 255, 9]]], np.uint8), y=[3])
    stoker("show", tmp_path / "a.npz", "--crop", "1x2", "-o", tmp_path / "sheet.png")
    sheet = Image.open(tmp_path / "sheet.png")
    assert [sheet.getpixel((x, 20)) for x in (20, 100)] == [(0, 0, 0), (255, 255, 255)]


def test_bench_reports_each_placement():
    digits = ROOT / "data/digits/t10k-images-idx3-ubyte.gz"
    lines = stoker("bench", digits, "--seconds", 0.01).stdout.decode().splitlines()
    assert "cpu, streamed" in lines[1]
    assert "cpu, resident" in lines[2]


def test_devices_lists_gpus_or_says_why_not():
    assert stoker("devices").stdout.startswith((b"cuda:0", b"no GPU can be used: "))


def test_convert_overwrites_only_with_force(pets, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("precious")
    output.chmod(0o600)
    assert "--force" in complaint("convert", pets, output)
    assert output.read_text() == "precious"
    assert 'class 0 is "cat"' in complaint("convert", pets, output, "--force", status=0)
    assert stoker("cat", output).stdout == PRINTED
    assert output.stat().st_mode & 0o777 == 0o600


def test_convert_loses_no_digit_silently(tmp_path):
    text = b"0.123456789012,0\n16777217,1\n"
    (tmp_path / "in").write_bytes(text)
    stoker("convert", tmp_path / "in", tmp_path / "out.npz")
    assert stoker("cat", tmp_path / "out.npz").stdout == text
    assert "lose precision" in complaint("convert", tmp_path / "in", tmp_path / "out.lmdb")
    stoker("convert", tmp_path / "in", tmp_path / "out.lmdb", "--dtype", "f32")


@pytest.mark.parametrize("name", ["out.lmdb", "out.csv", "out.npz", "out.idx"])
def test_a_full_disk_or_a_kill_leaves_nothing_under_the_final_name(tmp_path, name):
    rows = b"1,2,3,0\n4,5,6,1\n" * 100_000

    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    message = complaint("convert", "-", tmp_path / name, input=rows, preexec_fn=shrink_disk)
    assert "Make room" in message
    assert not list(tmp_path.iterdir())

    command = [BIN / "stoker", "convert", "-", tmp_path / name]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(rows)  # returns once most has been read, and so written
        process.stdin.flush()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert {".partial-" in path.name for path in tmp_path.iterdir()} == {True}


def test_text_from_a_file_is_never_taken_for_an_option(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("`price`,\x02size\x03,`label`\n1,2,3\n4,oops,6\n")
    message = complaint("cat", path, "--delimiter", "comma", "--label", "nope", status=2)
    assert '"`price`", "\\x02size\\x03", "`label`"' in message
    assert "for --label." in message
    path.write_text("a,`price`\n1,2\n3,4\n")
    assert '("`price`") (option --label)' in stoker("info", path).stdout.decode()
