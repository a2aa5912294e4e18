"""Arrays and tables go in, and arrays come out."""

import pickle
import warnings

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from support import column, numbered

import stoker
from stoker import Field, Loader, Padding, Transform


def whole(data, **options):
    return next(iter(Loader(data, len(data), order="sequential", **options)))


@pytest.mark.parametrize("kind", "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())
def test_an_array_of_any_strides_is_read_where_it_lies(kind):
    packed = np.arange(60, dtype=kind).reshape(5, 3, 4)
    views = packed, packed.T, packed[::-1, :, ::2], np.broadcast_to(packed[0], (4, 3, 4))
    sets = [stoker.from_arrays(data=view) for view in views]
    packed += 1
    for view, data in zip(views, sets, strict=True):
        assert data.schema == (Field("data", view.dtype, view.shape[1:]),)
        np.testing.assert_array_equal(whole(data).data, view, strict=True)
        np.testing.assert_array_equal(data[-1].data, view[-1], strict=True)


def test_what_dlpack_cannot_describe_has_the_same_values():
    records = np.array([(1, 2.5), (3, 4.5)], "u1,f4")
    batch = whole(
        stoker.from_arrays(
            swapped=np.array([1, 258], ">i4"),
            member=records["f1"],
            flags=np.array([True, False]),
            listed=[7, 8],
            series=pandas.Series([5, 6], index=[1, 0]),
        )
    )
    assert [array.tolist() for array in batch] == [[1, 258], [2.5, 4.5], [1, 0], [7, 8], [5, 6]]


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        (np.array(["a", "b"]), "holds <U1"),
        (np.array([1j, 2]), "holds complex128"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        ([[1], [2, 3]], "not an array of numbers"),
        (3, "single number"),
        (np.zeros(3), "'label' has 3 samples, but 'data' has 2"),
    ],
)
def test_what_would_be_misread_is_refused(values, complaint):
    with pytest.raises(stoker.Error, match=complaint):
        stoker.from_arrays(data=[1, 2], label=values)


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_table_comes_through_arrow(make):
    table = make({"x": [1.5, 2.5, None], "town": ["b", "a", "b"], "pet": ["dog", "cat", "dog"]})
    data = stoker.from_arrow(table, label="pet", categorical="town", missing=9)
    assert (data.class_names, data.vocabularies) == (["cat", "dog"], [["a", "b"]])
    assert [array.ravel().tolist() for array in whole(data)] == [
        [1.5, 2.5, 9],
        [2, 1, 2],
        [1, 0, 1],
    ]
    with pytest.raises(stoker.RowError, match="missing=") as caught:
        stoker.from_arrow(table, label=None, data="x")[2]
    assert pickle.loads(pickle.dumps(caught.value)).row == 2


def test_the_index_of_a_filtered_frame_is_no_feature():
    frame = pandas.DataFrame({"x": [1, 2, 3, 4], "label": [0, 1, 0, 1]}).iloc[[3, 0, 1]]
    assert column(stoker.from_arrow(frame)).tolist() == [[4], [1], [2]]


def test_workers_read_a_producer_that_is_written_in_python():
    parts = [pyarrow.record_batch({"x": [n, n], "label": [n, n]}) for n in range(5)]
    reader = pyarrow.RecordBatchReader.from_batches(parts[0].schema, (part for part in parts))
    loader = Loader(stoker.from_arrow(reader, stream=True), 4, order="sequential", threads=1)
    assert [batch.label.tolist() for batch in loader] == [[0, 0, 1, 1], [2, 2, 3, 3], [4, 4]]


def test_rows_are_chosen_as_in_numpy():
    data, rows = numbered(10), np.arange(10)
    for part in slice(2, 5), slice(-3, None), slice(None, None, -2), slice(4, 99):
        assert column(data[part], "label").tolist() == rows[part].tolist()
    assert column(data.subset(rows % 4 == 1), "label").tolist() == [1, 5, 9]
    for wrong in [0.5], [True, False], [[1]]:
        with pytest.raises(stoker.OptionError, match="rows="):
            data.subset(wrong)
    with pytest.raises(IndexError):
        data[10]


def test_bools_stay_bools_so_that_they_mask():
    flags = np.array([False, False, True, True])
    data = stoker.from_arrays(data=np.array([10, 20, 30, 40]), mask=flags)
    views = stoker.concat([data[:1], data[1:]]).cache().rename("mask", "keep")
    for batch in whole(data), whole(views), whole(views.map(lambda s: {"keep": s["data"] > 25})):
        assert batch[0][batch[1]].tolist() == [30, 40]
    assert data[2].mask is np.True_
    transforms = Transform("mask", output="same"), Transform("mask", dtype="f32")
    assert [array.dtype for array in whole(data, transforms=transforms)[1:]] == [bool, "f4"]
    counts = stoker.from_arrays(data=np.array([0, 1, 2, 3], "u1"))
    alone = stoker.from_arrays(data=flags)
    for numbers in (
        stoker.concat([counts, alone]),
        alone.map(lambda s: np.uint8(3)),
        alone.cast("uint8"),
    ):
        assert numbers.schema == counts.schema
    assert [array.dtype for array in whole(alone.windows(2, shift=1))] == [bool, bool]


def test_a_number_that_is_also_a_columns_name_is_refused():
    frame = pandas.DataFrame({2: [1.5], 0: [2.5], 1: [3.5]})
    with pytest.raises(stoker.OptionError, match="'0'"):
        stoker.from_arrow(frame, label=0)
    assert stoker.from_arrow(frame, label="0")[0].label == 2.5


def test_a_batch_is_a_named_tuple_or_a_dict():
    data = stoker.from_arrays(**{"x": [1], "no name": [2]})
    assert pickle.loads(pickle.dumps(whole(data)))._asdict() == {"x": [1], "_1": [2]}
    assert whole(data, as_dict=True) == {"x": [1], "no name": [2]}


def test_a_rank_with_no_rows_left_still_has_its_offsets():
    data = stoker.from_ragged([5, 6, 7], [0, 1, 3])
    transform = Transform(padding=Padding(none=True))
    batch = whole(data, transforms=transform, shard=stoker.Shard(3, 4), last_batch="keep")
    assert (batch.data.tolist(), batch.data_offsets.tolist()) == ([], [0])


def test_bfloat16_is_for_frameworks_that_have_it():
    data = stoker.from_arrays(data=np.array([1.5, -2], "f4")).cast("bf16")
    assert column(data).tolist() == [1.5, -2]
    with pytest.raises(stoker.OptionError, match="NumPy has no bfloat16"):
        whole(data)
    widened = whole(data, transforms=Transform(dtype="f32"))
    assert widened.data.tolist() == [1.5, -2]


def test_a_tensor_follows_the_dlpack_protocol():
    tensor = whole(numbered(2), framework="dlpack").label
    assert tensor.__dlpack_device__() == (1, 0)
    assert '"dltensor"' in repr(tensor.__dlpack__())
    assert '"dltensor_versioned"' in repr(tensor.__dlpack__(max_version=(1, 3), dl_device=(1, 0)))
    assert np.shares_memory(np.from_dlpack(tensor), np.from_dlpack(tensor, copy=False))
    for impossible in {"copy": True}, {"dl_device": (2, 0)}, {"stream": 5}:
        with pytest.raises(BufferError):
            tensor.__dlpack__(**impossible)


def test_means_that_are_for_scaled_pixels_are_doubted():
    pictures = stoker.from_arrays(data=np.zeros((2, 3, 4, 4), np.uint8))
    means = np.array([0.485, 0.456, 0.406])
    with pytest.warns(stoker.DoubtWarning, match="0 to 255"):
        stoker.Loader(pictures, 1, transforms=stoker.Transform(mean=means))
    with warnings.catch_warnings(action="error"):
        stoker.Loader(pictures, 1, transforms=stoker.Transform(mean=255 * means))
        stoker.Loader(pictures.cast("f32"), 1, transforms=stoker.Transform(mean=means))
