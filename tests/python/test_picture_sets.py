"""Folders, lists and tar shards. Each picture is one grey pixel, whose value says which it is."""

import io
import json
import tarfile

import pytest
from PIL import Image
from support import cat, complaint, read_datums, stoker


def pixel(value):
    return b"P5 1 1 255\n" + bytes([value])


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder


def rows(*arguments, **options):
    return cat(*arguments, "--pixels", "grey", **options).astype(int).tolist()


def info(*arguments):
    return json.loads(stoker("info", "--json", *arguments).stdout)


def write_tar(path, members, kind=tarfile.PAX_FORMAT, mode="w"):
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, mode, format=kind) as archive:
        for name, contents in members:
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return path


def labelled(numbers):
    return [
        member
        for n in numbers
        for member in ((f"{n}.cls", b"%d\n" % (n + 100)), (f"{n}.pgm", pixel(n)))
    ]


def test_classes_and_files_are_in_torchvisions_order(tmp_path):
    names = "10/x.pgm 2/x.PGM Z/z.pgm Z/a/b.pgm Z/a-b/c.pgm Z/a/c/d.pgm a/nameless".split()
    write(tmp_path, {name: pixel(number) for number, name in enumerate(names)})
    assert rows(tmp_path) == [[0, 0], [1, 1], [2, 2], [3, 2], [4, 2], [5, 2], [6, 3]]
    assert [entry["name"] for entry in info(tmp_path)["classes"]] == ["10", "2", "Z", "a"]
    labels = [label for _, label in rows(tmp_path, "--classes", "a,b,Z,2,10")]
    assert labels == [4, 3, 2, 2, 2, 2, 0]
    assert 'the class "2" is not among' in complaint("cat", tmp_path, "--classes", "a,Z,10")


def test_names_sort_by_their_bytes_wherever_they_differ(tmp_path):
    names = sorted("n" * length + end for length in range(1, 27) for end in ("", "-", "z", "é"))
    write(tmp_path, {f"a/{name}": pixel(number) for number, name in enumerate(names)})
    assert rows(tmp_path) == [[number, 0] for number in range(len(names))]


def test_clutter_is_left_out_and_counted(tmp_path):
    clutter = "a/._1.pgm a/Thumbs.db a/1.txt .git/x.pgm __MACOSX/a/1.pgm README".split()
    write(tmp_path, {"a/1.pgm": pixel(1), **dict.fromkeys(clutter, b"clutter")})
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "b").symlink_to(tmp_path / "a")
    assert rows(tmp_path) == [[1, 0], [1, 1]]
    assert b"left out as hidden or no pictures: 11" in stoker("info", tmp_path).stdout
    assert not info(tmp_path)["doubts"]


@pytest.mark.parametrize(
    ("names", "doubt"),
    [
        ("a/1.pgm loose.pgm", "1 pictures lie beside the class folders"),
        ("a/1.pgm b/note.txt", '"b" have no pictures'),
        ("train/a/1.pgm val/a/1.pgm", "parts of the data"),
        (" ".join(f"a/{n}.pgm" for n in range(10)) + " all.tar", "has tar files too"),
    ],
)
def test_folders_that_may_be_misread_are_doubted(tmp_path, names, doubt):
    files = {name: pixel(1) if name.endswith("pgm") else b"other" for name in names.split()}
    (found,) = info(write(tmp_path, files))["doubts"]
    assert doubt in found


@pytest.mark.parametrize(
    ("names", "message"),
    [("1.pgm 2.pgm thumbs/1.pgm", "only 1 in its folders"), ("a.tar 1.pgm", "either could be")],
)
def test_a_stray_picture_does_not_take_over_a_folder(tmp_path, names, message):
    files = {name: pixel(1) if name.endswith("pgm") else b"other" for name in names.split()}
    assert message in complaint("cat", write(tmp_path, files))


def test_a_picture_of_another_format_is_not_dropped_silently(tmp_path):
    write(tmp_path, {"1.pgm": pixel(1), "2.tiff": b"II*\0"})
    assert '2.tiff": expected a JPEG' in complaint("cat", tmp_path)
    assert rows(tmp_path, "--skip-bad-rows") == [[1]]


@pytest.mark.parametrize(
    "text",
    [
        b"b c.pgm 7\na.pgm -2\n",
        b"\xef\xbb\xbfb c.pgm\t7\r\n\r\na.pgm\t-2",
        b'file,label\r"b c.pgm",7\ra.pgm,"-2"\r',
        b"# made by a script\nb c.pgm; 7 \na.pgm;-2\n",
        "b c.pgm 7\r\na.pgm -2\r\n".encode("utf-16"),
    ],
)
def test_lists_read_alike_however_they_were_saved(tmp_path, text):
    write(tmp_path, {"root/a.pgm": pixel(1), "root/b c.pgm": pixel(2), "list": text})
    assert rows(tmp_path / "list", "--root", tmp_path / "root") == [[2, 7], [1, -2]]


def test_a_list_may_name_its_classes_and_lie_beside_its_pictures(tmp_path):
    write(tmp_path, {"a.pgm": pixel(1), "list": b"a.pgm dog\na.pgm big cat\n"})
    assert rows(tmp_path / "list") == [[1, 1], [1, 0]]
    assert rows(tmp_path / "list", "--classes", "dog,cow,big cat") == [[1, 0], [1, 2]]
    assert rows(tmp_path / "list", "--label", "none") == [[1], [1]]
    write(tmp_path, {"list": b"image,label\na.pgm,4\ngone.pgm,5\n"})
    assert rows(tmp_path / "list", "--skip-bad-rows") == [[1, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"b.pgm 1\n", "line 1: there is no file"),
        (b"a.pgm 1\na.pgm\n", "line 2: it has no label"),
        (b"a.pgm 1\na.pgm cat\n", 'line 2: the label "cat" is no integer'),
        (b"a.pgm,cat,train\n", "line 1: it has more than two cells"),
        (b"a.pgm 0.5\n", 'line 1: the label "0.5" is neither'),
        (b"a.pgm 1 2\n", 'line 1: the label "1 2" is neither'),
        (b"a.pgm 1\n" + b"x" * 9000, "line 2: it has a zero byte, or is longer"),
    ],
)
def test_a_bad_list_is_refused_by_its_line(tmp_path, text, message):
    write(tmp_path, {"a.pgm": pixel(1), "list": text})
    assert message in complaint("cat", tmp_path / "list", "--root", tmp_path)


def test_shards_are_read_by_folder_pattern_or_pipe(tmp_path):
    write_tar(tmp_path / "s-09.tar", labelled([1, 2]), tarfile.USTAR_FORMAT)
    write_tar(tmp_path / "s-10.tar", [], tarfile.GNU_FORMAT)
    last = write_tar(tmp_path / "s-11.tar", labelled([3]), mode="w:gz")
    expected = [[1, 101], [2, 102], [3, 103]]
    assert rows(tmp_path) == rows(tmp_path / "s-{09..11}.tar") == expected
    assert rows(tmp_path / "s-{11,09}.tar", "--label", "none") == [[3], [1], [2]]
    assert rows("-", input=last.read_bytes()) == expected[2:]
    assert sorted(rows(tmp_path, "--order", "shuffle")) == expected
    assert "s-12.tar" in complaint("cat", tmp_path / "s-{09..12}.tar")
    assert "limits of 50000" in complaint("cat", tmp_path / "{0..999}{0..999}.tar", status=2)


@pytest.mark.parametrize("kind", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_members_may_have_any_names_and_none_is_a_path(tmp_path, kind):
    outside = write(tmp_path, {"outside.pgm": pixel(99)}) / "outside.pgm"
    names = "../outside", str(outside.with_suffix("")), "é" * 90, "d/a"
    members = [(f"{name}.PGM", pixel(number)) for number, name in enumerate(names)]
    members[3:3] = [("d/._a.pgm", b"x"), ("__MACOSX/d/a.pgm", b"x"), ("README", b"x")]
    assert rows(write_tar(tmp_path / "in/a.tar", members, kind)) == [[0], [1], [2], [3]]
    assert outside.read_bytes() == pixel(99)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar", "in", "outside.pgm"]


def test_members_are_chosen_by_extension(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.pgm", pixel(1)), ("a.seg.pgm", pixel(2))])
    assert "Set --data" in complaint("cat", path, status=2)
    assert rows(path, "--data", "jpg;seg.pgm") == [[2]]
    assert rows(path, "--label", "seg.pgm") == [[1, 2]]
    assert rows(path, "--label", "seg.pgm", "--resize", "1x2") == [[1, 1, 2, 2]]
    assert '"pgm", "seg.pgm"' in complaint("cat", path, "--data", "pgm", "--label", "x", status=2)


def test_a_sample_that_lacks_a_member_is_a_bad_row(tmp_path):
    members = [*labelled([1]), ("2.pgm", pixel(2)), ("3.cls", b"3"), *labelled([4])]
    path = write_tar(tmp_path / "a.tar", [*members, ("5.cls", b"cat"), ("5.pgm", pixel(5))])
    message = complaint("info", path)
    for part in '"2.pgm": the sample has no label', "has no data", 'the label is "cat"':
        assert part in message
    assert rows(path, "--skip-bad-rows") == [[1, 101], [4, 104]]


def test_a_shard_that_is_cut_short_says_so(tmp_path):
    path = write_tar(tmp_path / "a.tar", labelled([1, 2]), tarfile.USTAR_FORMAT)
    whole = path.read_bytes()
    path.write_bytes(whole[:2048])
    assert "may be cut short" in complaint("cat", path, status=0)
    path.write_bytes(whole[: 7 * 512 + 3])
    assert "damaged or truncated" in complaint("cat", path)


def test_the_commands_take_pictures_of_any_sizes(tmp_path):
    wide = b"P5 4 2 255\n" + bytes([10] * 8)
    folder = write(tmp_path / "in", {"a/1.pgm": pixel(1), "b/2.pgm": wide})
    data = info(folder)["fields"][0]
    assert (data["min_shape"], data["max_shape"]) == ([3, 1, 1], [3, 2, 4])
    assert (data["min"], data["max"], data["mean"]) == (1, 10, [9, 9, 9])
    assert b"{3, 1 to 2, 1 to 4}" in stoker("info", folder).stdout

    stoker("convert", folder, tmp_path / "encoded")
    datums = read_datums(tmp_path / "encoded")
    assert [(d.encoded, d.data, d.label) for d in datums] == [(True, pixel(1), 0), (True, wide, 1)]
    assert rows(tmp_path / "encoded", "--resize", "1x1") == [[1, 0], [10, 1]]
    assert info(tmp_path / "encoded")["fields"] == info(folder)["fields"]
    assert "channels first" in complaint("info", folder, "--stored-layout", "hwc", status=2)
    stoker("convert", folder, tmp_path / "raw", "--resize", "2x3")
    raw = read_datums(tmp_path / "raw")[1]
    assert (raw.channels, raw.height, raw.width, raw.data) == (3, 2, 3, bytes([10] * 18))

    augmenting = "--resize", "8x8", "--random-resize", "--flip", "--dtype", "f16"
    for flags in augmenting, ():
        stoker("show", folder, *flags, "-o", tmp_path / "sheet.png")
        assert Image.open(tmp_path / "sheet.png").width > 100
    assert b"streamed" in stoker("bench", folder, *augmenting, "--seconds", "0.01").stdout
    assert "Give all one size with --resize" in complaint("bench", folder, status=2)


def test_convert_shuffles_if_asked(tmp_path):
    folder = write(tmp_path / "in", {f"{n // 10}/{n}.pgm": pixel(n) for n in range(10, 40)})
    stoker("convert", folder, tmp_path / "out", "--shuffle", "--seed", "3")
    assert rows(tmp_path / "out") != rows(folder) == sorted(rows(tmp_path / "out"))


def test_a_tar_of_class_folders_is_doubted(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a/1.pgm", pixel(1)), ("b/1.pgm", pixel(2))])
    assert "not read as classes" in complaint("cat", path, status=0)


def test_info_names_a_damaged_picture_once(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 1 1 255\n\0")
    (tmp_path / "b.jpg").write_bytes(b"")
    assert complaint("info", tmp_path).count("b.jpg") == 1
