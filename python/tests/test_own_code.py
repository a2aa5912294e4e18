"""Python's objects and functions, on Stoker's workers."""

import itertools
import threading

import numpy as np
import pytest
from PIL import Image
from support import column, labels_in, numbered, write_pictures

import stoker
from stoker import Field, Loader, Resize, Transform


class Calling:
    def __init__(self, size, function):
        self.size, self.function = size, function

    def __len__(self):
        return self.size

    def __getitem__(self, row):
        return self.function(row)


def joined(loader):
    return [np.concatenate(arrays).tolist() for arrays in zip(*loader, strict=True)]


@pytest.mark.parametrize(
    ("sample", "fields"),
    [
        ([1, 2], [("data", "i64", [2])]),
        ((np.zeros((2, 3), ">f4").T, True), [("data", "f32", [3, 2]), ("label", "bool")]),
        ((1, 2.0, np.int8(3)), [("data", "i64"), ("label", "f64"), ("field2", "int8")]),
        ({"y": 1, "x": [0.5]}, [("y", "i64"), ("x", "f64", [1])]),
        (stoker.Position(1, 2), [("epoch", "i64"), ("sample", "i64")]),
    ],
)
def test_fields_are_as_in_the_first_sample(sample, fields):
    loader = Loader([sample] * 3, 3)
    assert loader.dataset.schema == tuple(Field(*field) for field in fields)
    parts = sample.values() if isinstance(sample, dict) else sample
    parts = [sample] if isinstance(sample, list) else parts
    assert joined(loader) == [[np.asarray(part).tolist()] * 3 for part in parts]


@pytest.mark.parametrize(
    ("samples", "complaint"),
    [
        ([1, 1.5], "int64 cannot hold"),
        ([np.float32(1), 2**24 + 1], "float32 cannot hold"),
        ([[1], [1, 2]], r"the shape \(2,\), but the first sample had \(1,\)"),
        ([{"a": 1}, {"a": 1, "b": 2}], "Return exactly"),
        ([(1, 2), 3], "1 parts"),
        ([1, "a"], "holds str"),
        ([1, None], "holds NoneType"),
    ],
)
def test_a_later_sample_is_never_bent_to_fit(samples, complaint):
    with pytest.raises(stoker.OptionError, match=complaint) as caught:
        list(Loader(samples[:1] * 20 + samples[1:], 2, on_bad_row="replace"))
    assert "sample 20" in caught.value.__notes__[0]


def test_declared_fields_may_vary_and_round():
    samples = [{"ids": [7] * n, "weight": 0.1} for n in (2, 0, 3)]
    fields = [Field("ids", "u16", [None]), Field("weight", "f32")]
    ids, lengths, weight = joined(
        Loader(stoker.from_samples(samples, fields=fields), 3, order="sequential")
    )
    assert (ids, lengths) == ([[7, 7, 0], [0, 0, 0], [7, 7, 7]], [2, 0, 3])
    assert weight == [float(np.float32(0.1))] * 3
    with pytest.raises(stoker.OptionError, match="float16 cannot hold"):
        stoker.from_samples([1e9], fields=[Field("data", "f16")])[0]


def test_pictures_of_any_size_come_from_python_as_from_files(tmp_path):
    pictures = write_pictures(tmp_path)
    files = stoker.open(tmp_path)
    own = stoker.from_samples([(Image.fromarray(p), n // 6) for n, p in enumerate(pictures)])
    inverse = files.map(lambda sample: 255 - sample["data"])
    twice = inverse.augment(lambda sample, _: {"data": 255 - sample["data"]})
    transform = Transform(resize=Resize(8, 9, random=True), flip=True)
    expected = joined(Loader(files, 5, transforms=transform))
    for data in own, own.cache(), twice:
        assert joined(Loader(data, 5, transforms=transform)) == expected


def test_a_picture_is_decoded_only_if_it_is_asked_for(tmp_path):
    write_pictures(tmp_path, 4)
    (tmp_path / "a/00.ppm").write_bytes(b"P6 9 9 255 short")
    data = stoker.open(tmp_path)
    fields = [Field("label", "i64")]
    shifted = data.map(lambda sample: {"label": sample["label"] + 5}, fields=fields)
    assert column(shifted.select("label"), "label").tolist() == [5, 5, 6, 6]
    left_out = []
    means = data.map(lambda sample: {"mean": sample["data"].mean()}).select("mean")
    assert len(means.without_bad_rows(left_out=left_out.append)) == 3
    assert "00.ppm" in str(left_out[0])


def test_map_adds_and_replaces_fields():
    data = numbered(3).map(lambda sample: {"sum": sample["data"].sum(), "label": -sample["label"]})
    assert joined(Loader(data, 2, order="sequential"))[1:] == [[0, -1, -2], [3, 33, 63]]


@pytest.mark.parametrize(
    "scan", [stoker.standardize, stoker.balanced_weights, stoker.Dataset.cache]
)
def test_a_function_hears_of_progress_and_may_cancel(scan):
    def cancel(*report):
        raise LookupError(*report)

    with pytest.raises(LookupError, match="5, 5"):
        scan(numbered(5), progress=cancel)


def test_what_differs_among_the_first_samples_may_vary():
    samples = [([1] * n, np.zeros((3, 4, n), "u1"), [n, n]) for n in (1, 1, 2)]
    shapes = [field.shape for field in stoker.from_samples(samples).schema]
    assert shapes == [(None,), (3, None, None), (2,)]


def test_a_field_that_is_returned_is_never_dropped():
    data = numbered(3).map(lambda sample: {"x": 1, "label": 2}, fields=[Field("x", "int32")])
    with pytest.raises(stoker.OptionError, match="declare all"):
        data[0]


def test_a_sample_that_is_kept_is_not_read_after_the_call():
    kept = []
    data = numbered(3).map(lambda s: kept.append((s, s["data"])) or 0, fields=[Field("x", "uint8")])
    list(Loader(data, 1, order="sequential", threads=0))
    assert [array[0] for _, array in kept[:3]] == [0, 10, 20]
    with pytest.raises(stoker.OptionError, match="lent only"):
        kept[0][0]["label"]


def test_augment_depends_on_seed_and_position_alone():
    data = numbered(40).augment(lambda sample, random: sample["data"] + random.normal(size=3))
    loader = Loader(data, 8, order="sequential")
    first, second = joined(loader)[0], joined(loader)[0]
    noise = np.array([first, second]) - column(numbered(40))
    assert len(np.unique(noise)) == noise.size
    for threads, batch_size in (0, 40), (3, 7):
        assert joined(Loader(data, batch_size, order="sequential", threads=threads))[0] == first
    assert joined(Loader(data, 8, order="sequential", seed=1))[0] != first


@pytest.mark.parametrize("threads", [0, 2])
def test_an_exception_arrives_as_itself_in_place_of_its_batch(threads):
    def read(row):
        return 0, {}[row] if row == 14 else row

    batches = iter(Loader(Calling(20, read), 2, order="sequential", threads=threads))
    assert labels_in(itertools.islice(batches, 7)) == list(range(14))
    with pytest.raises(KeyError) as caught:
        next(batches)
    assert caught.traceback[-1].name == "read"
    assert caught.value.__notes__ == ["Python's Calling, sample 14: read threw: KeyError"]


def test_stop_iteration_does_not_end_the_epoch_quietly():
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(Loader(Calling(20, lambda row: next(iter([0] * (row != 14)))), 1))


def test_only_bad_data_is_replaced(tmp_path):
    def read(row):
        if row in (0, 3):
            raise stoker.DataError("it is mouldy")
        return 0, row

    loader = Loader(Calling(8, read), 4, on_bad_row="replace")
    assert not {0, 3} & set(labels_in(loader))
    assert str(loader.bad_rows[1]) == "Python's Calling, sample 3: it is mouldy"

    np.save(tmp_path / "x.npy", np.arange(8))
    inner = stoker.open(tmp_path / "x.npy")
    outer = stoker.from_samples(Calling(8, inner.__getitem__))
    np.save(tmp_path / "x.npy", np.arange(9))
    with pytest.raises(stoker.DataError, match="changed"):
        outer.without_bad_rows(left_out=pytest.fail)


def test_a_worker_keeps_its_thread_locals():
    local = threading.local()

    def read(_):
        local.calls = getattr(local, "calls", 0) + 1
        return 0, local.calls

    loader = Loader(Calling(6, read), 3, order="sequential", threads=1)
    assert labels_in(loader) == [1, 2, 3, 4, 5, 6]


def test_an_iterable_is_a_stream():
    def rows():
        yield from (([row, row], row) for row in range(5))

    for source in rows, list(rows()):
        loader = Loader(stoker.from_iterable(source), 2, order="sequential")
        assert labels_in(loader) == labels_in(loader) == [0, 1, 2, 3, 4]
    once = Loader(stoker.from_iterable(rows()), 2, order="sequential")
    assert labels_in(once) == [0, 1, 2, 3, 4]
    with pytest.raises(stoker.OptionError, match="only once"):
        list(once)


def test_the_samples_of_a_stream_may_vary():
    def rows():
        reused = np.zeros(50, np.int32)
        for row in range(50):
            reused[:] = row
            yield {"ids": reused[:row], "label": row}

    fields = [Field("ids", "int32", [None]), Field("label", "int64")]
    loader = Loader(stoker.from_iterable(rows, fields=fields), 8, shuffle_window=20)
    for _ in range(2):
        batches = list(loader)
        assert sorted(labels_in(batches)) == list(range(50))
        assert all((batch.ids.sum(1) == batch.label**2).all() for batch in batches)


def test_a_generator_that_dies_is_no_bad_row():
    def rows():
        yield 1
        raise stoker.DataError("torn")

    with pytest.raises(RuntimeError, match="torn"):
        stoker.from_iterable(rows).without_bad_rows().cache()


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("a.csv", "stoker.open"),
        ({0: 1}, "from_arrays"),
        (iter([1]), "from_iterable"),
        (([1], [2]), "from_arrays"),
    ],
)
def test_what_has_no_rows_is_refused(given, remedy):
    with pytest.raises(TypeError, match=remedy):
        Loader(given, 1)
