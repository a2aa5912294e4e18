import json

import pytest
from support import cat, complaint, stoker

TABLE = b"x,y,label\n1,2,0\n3,oops,1\n5,6,1\n7,0\n9,10,0\n"
GOOD = [[1, 2, 0], [5, 6, 1], [9, 10, 0]]
SKIP = "--skip-bad-rows"


@pytest.fixture
def torn(tmp_path):
    (tmp_path / "torn.csv").write_bytes(TABLE)
    return tmp_path / "torn.csv"


def test_a_bad_row_is_an_error_that_names_the_flag(torn):
    message = complaint("cat", torn)
    assert "line 3" in message
    assert SKIP in message


def test_files_and_pipes_lose_only_their_bad_rows_and_say_how_many(torn):
    for source in (torn, "-"):
        assert cat(source, SKIP, input=TABLE).tolist() == GOOD
        said = stoker("cat", source, SKIP, input=TABLE).stderr.decode()
        assert "left out 2 bad rows" in said
        assert "line 3" in said
    assert b"left out 0 bad rows" in stoker("cat", "-", SKIP, input=b"1,2\n3,4\n").stderr


def test_convert_writes_the_good_rows(torn, tmp_path):
    assert SKIP in complaint("convert", torn, tmp_path / "all.npz")
    assert b"left out 2" in stoker("convert", torn, tmp_path / "good.npz", SKIP).stderr
    assert cat(tmp_path / "good.npz").tolist() == GOOD


def test_bench_says_what_it_left_out(torn):
    assert b"left out 2" in stoker("bench", torn, SKIP, "--seconds", 0.01).stderr


def test_json_has_the_count_only_if_asked(torn, tmp_path):
    assert json.loads(stoker("info", torn, SKIP, "--json").stdout)["left_out"] == 2
    (tmp_path / "clean.csv").write_text("1,2\n3,4\n")
    assert "left_out" not in json.loads(stoker("info", tmp_path / "clean.csv", "--json").stdout)


def test_labels_stay_with_their_rows(tmp_path):
    (tmp_path / "y").write_text("7\n8\n9\n")
    rows = cat("-", "--labels", tmp_path / "y", SKIP, input=b"1,2\n3,?\n5,6\n")
    assert rows.tolist() == [[1, 2, 7], [5, 6, 9]]


def test_a_file_with_no_way_on_still_fails():
    assert "quote" in complaint("cat", "-", SKIP, input=b'1,2\n3,4\n5,"6\n7,8\n')
