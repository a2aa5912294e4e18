"""The command's flags for columns, on text."""

import json

from support import complaint, stoker

TRAIN = b"label,town,area,id\n1,Ulm,1.5,a\n0,Bonn,2.5,b\n"
FLAGS = ["--data", "area", "--categorical", "town"]


def test_cat_prints_data_then_categories_then_the_label():
    assert stoker("cat", "-", *FLAGS, input=TRAIN).stdout == b"1.5,2,1\n2.5,1,0\n"
    assert stoker("cat", "-", *FLAGS, "--label", "none", input=TRAIN).stdout == b"1.5,2\n2.5,1\n"
    assert "--categorical" in complaint("cat", "-", input=TRAIN)


def test_vocabularies_are_saved_and_never_replaced(tmp_path):
    saved, test = tmp_path / "v.json", TRAIN.replace(b"Bonn", b"Aue")
    for _ in range(2):
        stoker("info", "-", *FLAGS, "--save-vocabularies", saved, input=TRAIN)
    assert "other vocabularies" in complaint(
        "info", "-", *FLAGS, "--save-vocabularies", saved, input=test
    )
    assert json.loads(saved.read_text()) == [["Bonn", "Ulm"]]
    done = stoker("cat", "-", *FLAGS, "--stream", "--vocabularies", saved, input=test)
    assert done.stdout == b"1.5,2,1\n2.5,0,0\n"
    assert "--vocabularies" in complaint("cat", "-", *FLAGS, "--stream", input=test, status=2)


def test_flags_apply_to_a_table_with_no_data_too():
    flags = ["--categorical", "town", "--skip", "area,id"]
    assert stoker("cat", "-", *flags, "--window", 2, input=TRAIN).stdout == b"2,1,0\n"
    assert "--shape" in complaint("cat", "-", *flags, "--shape", 2, input=TRAIN, status=2)


def test_categories_that_stay_behind_in_an_npz_are_doubted(tmp_path):
    stoker("convert", "-", tmp_path / "a.npz", *FLAGS, input=TRAIN)
    done = stoker("cat", tmp_path / "a.npz")
    assert done.stdout == b"1.5,1\n2.5,0\n"
    assert b'"categories" too, which is left out' in done.stderr
    done = stoker("cat", tmp_path / "a.npz", "--data", "categories")
    assert (done.stdout, done.stderr) == (b"2\n1\n", b"")


def test_a_header_may_start_as_parquet_does():
    for name in b"PAR1", b"PARENT", b"FEA1":
        assert stoker("cat", "-", input=name + b",y\n1,2\n").stdout == b"1,2\n"
