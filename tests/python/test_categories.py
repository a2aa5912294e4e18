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


def test_a_header_may_start_as_parquet_does():
    for name in b"PAR1", b"PARENT", b"FEA1":
        assert stoker("cat", "-", input=name + b",y\n1,2\n").stdout == b"1,2\n"
