"""Parquet and Arrow files as pyarrow writes them."""

import base64
import decimal
import gzip
import io
import json
import resource

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from support import cat, complaint, stoker

ROWS = 40_000


def write_parquet(path, table, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(table), path, **options)
    return path


def write_ipc(path, table, kind=pa.ipc.new_stream, compression=None, rows=7000):
    table = pa.table(table)
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with kind(str(path), table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=rows)
    return path


WRITERS = {
    "snappy": lambda path, table: write_parquet(path, table, row_group_size=17_000),
    "zstd": lambda path, table: write_parquet(
        path, table, compression="zstd", data_page_version="2.0", store_schema=False
    ),
    "stream": write_ipc,
    "feather": lambda path, table: write_ipc(path, table, pa.ipc.new_file, "lz4"),
}
every_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


def lines(*arguments, **options):
    return stoker("cat", *arguments, **options).stdout.decode().splitlines()


def info(*arguments):
    return json.loads(stoker("info", "--json", *arguments).stdout)


@every_format
@pytest.mark.parametrize("how", [[], ["--stream"]])
def test_columns_come_as_rows(tmp_path, write, how):
    rng = np.random.default_rng(0)
    real, vector = rng.normal(size=ROWS), rng.integers(-99, 99, (ROWS, 3))
    absent, town = rng.random(ROWS) < 0.1, rng.integers(0, 3, ROWS)
    towns = np.array(["Aue", "Bad Honnef am Rhein", "Ulm"])[town]
    table = {
        "when": pa.array(np.arange(ROWS), pa.timestamp("ms")),
        "real": pa.array(real, mask=absent),
        "label": pa.array(towns).dictionary_encode(),
        "extra": pa.StructArray.from_arrays([real, real], ["a", "b"]),
        "vector": pa.FixedSizeListArray.from_arrays(vector.ravel(), 3),
        "town": pa.array(towns, pa.large_string(), mask=absent),
        "truth": absent,
    }
    flags = ["--skip", "when,extra", "--categorical", "town", "--missing", -1, "--dtype", "f64"]
    expected = [np.where(absent, -1, real), vector, absent, np.where(absent, 0, town + 1), town]
    found = cat(write(tmp_path / "table", table), *flags, *how)
    assert np.array_equal(found, np.column_stack(expected))


@every_format
def test_lists_are_sequences(tmp_path, write):
    tokens = pa.array([[2**24 + 1, 2], [3], [4, 5, 6]], pa.large_list(pa.int32()))
    path = write(tmp_path / "table", {"ids": tokens, "label": [7, 8, 9]})
    assert lines(path) == ["16777217,2,7", "3,8", "4,5,6,9"]
    assert info(path)["fields"][0]["dtype"] == "i32"
    assert info(path, "--dtype", "i64")["fields"][0]["dtype"] == "i64"
    assert lines(path, "--label", "none", "--data", "ids", "--window", 3) == [
        "16777217,2,3",
        "4,5,6",
    ]


def test_decimals_and_views_of_text(tmp_path):
    names = pa.array(["b", "a name of more than twelve bytes"], pa.string_view())
    table = {"price": [decimal.Decimal("-1.10"), decimal.Decimal("20.25")], "kind": names}
    path = write_ipc(tmp_path / "table", table)
    assert lines(path, "--dtype", "f64") == ["-1.1,1", "20.25,0"]
    assert info(path)["classes"][0]["name"] == names[1].as_py()


def test_gzip_and_pipes(tmp_path):
    packed = gzip.compress(write_parquet(tmp_path / "t", {"x": [1], "y": [2]}).read_bytes())
    assert lines("-", input=packed) == ["1,2"]
    assert lines("-", input=write_ipc(tmp_path / "t", {"x": [3], "y": [4]}).read_bytes()) == ["3,4"]


def test_only_chosen_columns_are_read(tmp_path):
    table = {"x": np.arange(1000), "spoilt": np.arange(1000), "y": np.arange(1000) % 2}
    path = write_parquet(tmp_path / "t", table, write_page_checksum=True)
    chunk = pq.read_metadata(path).row_group(0).column(1)
    damaged = bytearray(path.read_bytes())
    damaged[chunk.dictionary_page_offset + chunk.total_compressed_size - 9] ^= 1
    path.write_bytes(damaged)
    assert np.array_equal(cat(path, "--skip", "spoilt"), np.column_stack([table["x"], table["y"]]))
    assert "checksum" in complaint("cat", path)


@every_format
def test_a_file_that_is_cut_short(tmp_path, write):
    path = write(tmp_path / "table", {"x": np.arange(1000), "y": np.arange(1000)})
    path.write_bytes(path.read_bytes()[:-100])
    message = complaint("cat", path)
    assert str(path) in message
    assert "copy it again" in message


def test_a_stream_that_is_cut_between_batches_is_doubted(tmp_path):
    path = write_ipc(tmp_path / "table", {"x": [1], "y": [2]})
    assert info(path)["doubts"] == []
    path.write_bytes(path.read_bytes()[:-8])
    assert "cut short" in info(path)["doubts"][0]


def test_parts_as_spark_leaves_them(tmp_path):
    write_parquet(tmp_path / "part-0.parquet", {"x": [None], "c": ["b"], "y": [1]})
    write_parquet(tmp_path / "part-1.parquet", {"other": pa.array([], pa.int8())})
    write_parquet(tmp_path / "part-2", {"y": [2, 3], "c": ["a", "b"], "x": [2.5, None]})
    write_parquet(tmp_path / "_temporary" / "part-3.parquet", {"x": [9], "c": ["z"], "y": [9]})
    for name in "_SUCCESS", ".part-0.parquet.crc", "README":
        (tmp_path / name).write_text("notes")
    flags = ["--categorical", "c", "--missing", 0]
    assert lines(tmp_path, *flags) == ["0,2,1", "2.5,1,2", "0,2,3"]
    assert lines(tmp_path / "part-{0..1}.parquet", *flags) == ["0,1,1"]
    assert (
        'part-2", row 1, column 0 ("x")'
        in stoker("info", tmp_path, *flags[:2], status=1).stderr.decode()
    )


def test_parts_that_disagree(tmp_path):
    write_parquet(tmp_path / "a.parquet", {"x": [1], "y": [1]})
    write_parquet(tmp_path / "b.parquet", {"x": ["one"], "y": [1]})
    assert 'b.parquet" has text' in complaint("cat", tmp_path)
    write_parquet(tmp_path / "b.parquet", {"z": [1], "y": [1]})
    assert 'b.parquet" has no single column "x"' in complaint("cat", tmp_path)
    write_parquet(tmp_path / "b.parquet", {"x": [1], "z": [1], "y": [1]})
    assert 'column "z"' in info(tmp_path)["doubts"][0]


@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    [(pa.array([1], pa.float32()), 0.123456789012, "f64"), ([1], 2.5, "f64"), ([None], 7, "i64")],
)
def test_a_label_holds_the_numbers_of_every_part(tmp_path, first, second, dtype):
    write_parquet(tmp_path / "a.parquet", {"x": [1], "y": first})
    write_parquet(tmp_path / "b.parquet", {"x": [2], "y": [second]})
    flags = "--missing", 1, "--dtype", "f64"
    assert lines(tmp_path, *flags) == ["1,1", f"2,{second}"]
    assert info(tmp_path, *flags)["fields"][1]["dtype"] == dtype
    assert info(tmp_path, "--missing", 1)["fields"][1]["dtype"] == dtype.replace("f64", "f32")


@pytest.mark.parametrize("first", [[[]], pa.array([[]], pa.list_(pa.int8()))])
def test_a_sequence_holds_the_numbers_of_every_part(tmp_path, first):
    write_parquet(tmp_path / "a.parquet", {"ids": first, "y": [1]})
    write_parquet(tmp_path / "b.parquet", {"ids": [[2**24 + 1]], "y": [2]})
    assert lines(tmp_path) == ["1", "16777217,2"]


def test_parts_that_are_named_for_their_codec(tmp_path):
    write_parquet(tmp_path / "a.parquet.gzip", {"x": [1], "y": [2]}, compression="gzip")
    plain = write_parquet(tmp_path / "b.parquet", {"x": [3], "y": [4]})
    for name in "b.parquet.gz", "c.parquet.gz":
        (tmp_path / name).write_bytes(gzip.compress(plain.read_bytes()))
    assert lines(tmp_path) == ["1,2", "3,4", "3,4"]


def test_links_never_repeat_rows(tmp_path):
    folder = write_parquet(tmp_path / "t" / "v2" / "a.parquet", {"x": [1], "y": [2]}).parents[1]
    (folder / "more").symlink_to(write_parquet(tmp_path / "u" / "b", {"x": [3], "y": [4]}).parent)
    (folder / "notes").mkdir()
    (folder / "notes" / "circle").symlink_to(".")
    assert lines(folder) == ["3,4", "1,2"]
    for target in "v2", ".":
        (folder / "latest").symlink_to(target)
        assert "rows would come twice" in complaint("cat", folder)
        (folder / "latest").unlink()


def test_words_for_splits_that_name_none(tmp_path):
    for name in "stage=a_dev/latest_train.parquet", "stage=a_test/values_train.parquet":
        write_parquet(tmp_path / name, {"x": [1], "y": [2]})
    assert lines(tmp_path, "--categorical", "stage") == ["1,1,2", "1,2,2"]


def test_missing_parts_are_doubted(tmp_path):
    write_parquet(tmp_path / "train-00001-of-00002.parquet", {"x": [1], "y": [2]})
    assert "only 1 of the 2 parts" in info(tmp_path)["doubts"][0]
    write_parquet(tmp_path / "train-00000-of-00002.parquet", {"x": [1], "y": [2]})
    assert info(tmp_path)["doubts"] == []


def test_a_null_vector_in_parquet_is_not_called_damage(tmp_path):
    vectors = pa.array([[1, 2], None], pa.list_(pa.int8(), 2))
    stored = pa.table({"x": vectors.cast(pa.list_(pa.int8()))})
    schema = base64.b64encode(pa.schema({"x": vectors.type}).serialize())
    with pq.ParquetWriter(tmp_path / "t", stored.schema, store_schema=False) as writer:
        writer.write_table(stored)
        writer.add_key_value_metadata({"ARROW:schema": schema})
    done = stoker("cat", tmp_path / "t", "--missing", 0, status=None)
    assert done.stdout == b"1,2\n0,0\n" or b"as plain lists" in done.stderr


def test_folders_name_columns(tmp_path):
    for x, folder in enumerate(
        ["year=2023/class=a%2Fb", "year=2024/class=7", "year=__HIVE_DEFAULT_PARTITION__/class=7"]
    ):
        write_parquet(tmp_path / folder / "part.parquet", {"x": [x]})
    assert lines(tmp_path, "--missing", -1) == ["0,2023,1", "1,2024,0", "2,-1,0"]
    assert [
        entry["name"] for entry in info(tmp_path, "--skip", "x", "--missing", -1)["classes"]
    ] == ["7", "a/b"]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("test-0.parquet", "different splits"),
        ("houses_test.parquet", "different splits"),
        ("2024/Eval1.parquet", "different splits"),
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        ("dataset_dict.json", "Open one"),
        ("b.arrow", "both"),
    ],
)
def test_folders_that_are_not_one_table(tmp_path, other, cause):
    for name in "train-0.parquet", other:
        write_parquet(tmp_path / name, {"x": [1], "y": [1]})
    assert cause in complaint("cat", tmp_path)


def test_a_chart_beside_the_parts_is_not_taken_for_the_data(tmp_path):
    write_parquet(tmp_path / "a.parquet", {"x": [1], "y": [1]})
    Image.new("L", (2, 2)).save(tmp_path / "chart.png")
    assert "either could be the data" in complaint("cat", tmp_path)


def test_a_folder_from_hugging_face(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 4, 5, 3), np.uint8)
    features = {"image": {"_type": "Image"}, "label": {"_type": "ClassLabel", "names": ["z", "a"]}}
    for name, row in ("b.arrow", 0), ("a.arrow", 1), ("cache-1.arrow", 1):
        Image.fromarray(pixels[row]).save(png := io.BytesIO(), "png")
        table = {"image": [{"bytes": png.getvalue(), "path": "x.png"}], "label": [row]}
        metadata = {"huggingface": json.dumps({"info": {"features": features}})}
        write_ipc(tmp_path / name, pa.table(table, metadata=metadata))
    state = {"_data_files": [{"filename": "b.arrow"}, {"filename": "a.arrow"}]}
    (tmp_path / "state.json").write_text(json.dumps(state))
    expected = np.column_stack([pixels.transpose(0, 3, 1, 2).reshape(2, -1), [0, 1]])
    assert np.array_equal(cat(tmp_path), expected)
    assert np.array_equal(cat(tmp_path, "--stream", "--resize", "4x5"), expected)
    assert [entry["name"] for entry in info(tmp_path)["classes"]] == ["z", "a"]


def test_vocabularies_pass_from_a_table_to_text(tmp_path):
    train = write_parquet(tmp_path / "train", {"code": [10, 2], "y": [0, 1]})
    (tmp_path / "test").write_text("code,y\n2,0\n3,1\n10,1\n")
    assert lines(train, "--categorical", 0, "--save-vocabularies", tmp_path / "v") == ["2,0", "1,1"]
    assert lines(tmp_path / "test", "--categorical", 0, "--vocabularies", tmp_path / "v") == [
        "1,0",
        "0,1",
        "2,1",
    ]


def test_labels_from_a_table(tmp_path):
    np.save(tmp_path / "x.npy", np.array([[5], [6]]))
    labels = write_parquet(tmp_path / "y", {"y": ["b", "a"]})
    assert lines(tmp_path / "x.npy", "--labels", labels) == ["5,1", "6,0"]


def test_labels_share_the_skipped_columns_that_they_have(tmp_path):
    names = {"id": ["p", "q"], "day": ["r", "s"]}
    data = write_parquet(tmp_path / "x", names | {"note": ["", ""], "x": [5, 6]})
    labels = write_parquet(tmp_path / "y", names | {"y": [7, 8]})
    (tmp_path / "y.csv").write_text("id,y\np,7\nq,8\n")
    for path in labels, tmp_path / "y.csv":
        flags = ["--skip", "id,note,day", "--labels", path, "--label", "y"]
        assert lines(data, *flags) == ["5,7", "6,8"]


@pytest.mark.parametrize(("value", "dtype"), [(0.5, np.float32), (0.1, np.float64)])
def test_convert_loses_no_digit(tmp_path, value, dtype):
    path = write_parquet(tmp_path / "t", {"x": [value, 1], "c": ["b", "a"], "y": [0, 1]})
    stoker("convert", path, tmp_path / "t.npz", "--categorical", "c")
    arrays = np.load(tmp_path / "t.npz")
    assert (arrays["data"].dtype, arrays["data"].tolist()) == (dtype, [[value], [1]])
    assert arrays["categories"].tolist() == [[2], [1]]


def test_bench_and_idle_flags(tmp_path):
    path = write_parquet(tmp_path / "t", {"x": np.arange(200), "y": np.arange(200)})
    assert b"samples/s" in stoker("bench", path, "--seconds", 0.01).stdout
    assert "no meaning" in complaint("cat", path, "--delimiter", ",", status=2)


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 29, 1 << 29))


def test_sequences_that_are_not_compressed_stay_in_their_file(tmp_path):
    values = np.zeros(300 << 17, np.int64)
    table = {"ids": pa.ListArray.from_arrays(np.arange(0, len(values) + 1, 1024), values)}
    for compression, expected in (None, "Arrow"), ("lz4", "streamed Arrow"):
        path = write_ipc(tmp_path / "t", table, compression=compression, rows=1000)
        found = json.loads(stoker("info", "--json", path, preexec_fn=capped).stdout)
        assert (found["format"], found["samples"]) == (expected, 300 << 7)


def test_long_text_that_repeats_is_unpacked_a_little_at_a_time(tmp_path):
    names = pa.table({"c": ["a" * 30_000, "b" * 30_000] * 50})
    path = write_parquet(tmp_path / "t", pa.concat_tables([names] * 200))
    assert lines(path, "--categorical", "c", preexec_fn=capped) == ["1", "2"] * 10_000


def test_a_table_larger_than_memory(tmp_path):
    ones = np.ones(1 << 20, np.int8)
    path = write_parquet(tmp_path / "t", {f"x{i}": ones for i in range(80)})
    flags = [path, "--label", "none", "--dtype", "f64"]
    found = json.loads(stoker("info", "--json", *flags, preexec_fn=capped).stdout)
    assert (found["format"], found["samples"]) == ("streamed Parquet", 1 << 20)
    message = complaint("cat", *flags, "--order", "shuffle", status=2, preexec_fn=capped)
    assert "needs about 640.0 MiB" in message
    assert "--shuffle-window" in message
