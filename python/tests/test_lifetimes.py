"""What keeps what alive, and for how long."""

import contextlib
import gc
import os
import threading
import weakref

import numpy as np
import pytest
from support import PATIENCE, labels_in, numbered

import stoker
from stoker import Loader, Padding, Transform

WAYS = [{"threads": 0}, {"threads": 2}, {"placement": "resident"}]


@pytest.mark.parametrize("way", WAYS)
def test_a_kept_batch_never_changes(way):
    loader = Loader(numbered(50_000), 500, **way)
    kept = list(loader)
    views = [batch.data[:, 1] for batch in loader]
    list(loader)
    del loader
    gc.collect()
    assert sorted(labels_in(kept)) == list(range(50_000))
    assert all((batch.data[:, 0] == 10 * batch.label).all() for batch in kept)
    assert (np.sort(np.concatenate(views)) == 10 * np.arange(50_000) + 1).all()


@pytest.mark.parametrize("way", WAYS)
def test_writing_to_a_batch_changes_no_other(way):
    pictures = np.arange(9 * 16, dtype=np.uint8).reshape(9, 1, 4, 4)
    ragged = stoker.from_ragged(np.arange(45), np.arange(10).cumsum(), name="ids")
    data = stoker.zip(stoker.from_arrays(data=pictures, label=np.arange(9)), ragged)
    transforms = [
        Transform(),
        Transform(crop=stoker.Crop(pad=2, random=True), output="crop"),
        Transform("label", one_hot=9),
        Transform("ids"),
        Transform("ids", padding=Padding(none=True), output="all"),
    ]
    spoiled, spared = (
        Loader(data, 2, order="sequential", transforms=transforms, **way) for _ in range(2)
    )
    for epoch in 0, 1, 2, 3, 3, 0:
        spoiled.seek(epoch)
        spared.seek(epoch)
        for ours, theirs in zip(spoiled, spared, strict=True):
            for array, expected in zip(ours, theirs, strict=True):
                np.testing.assert_array_equal(array, expected)
                array[...] = 99


def test_batches_that_are_let_go_are_used_again():
    loader = Loader(numbered(100_000), 4096, framework="dlpack")
    sizes = []
    for _ in range(5):
        for data, label in loader:
            np.from_dlpack(data), label.__dlpack__(), label.__dlpack__(max_version=(1, 0))
        sizes.append(loader.plan.device_bytes)
    assert sizes == sizes[:1] * 5
    with pytest.raises(stoker.DeviceError, match="memory="):
        list(Loader(numbered(100_000), 4096, memory=sizes[0]))


def test_an_array_lives_as_long_as_what_reads_it():
    array = np.arange(6)
    alive = weakref.ref(array)
    batches = iter(Loader(stoker.from_arrays(label=array)[2:], 2, order="sequential", threads=2))
    del array
    batch = next(batches)
    assert alive() is not None
    del batches
    assert alive() is None
    assert batch.label.tolist() == [2, 3]


def test_a_function_lives_as_long_as_any_view_of_it():
    def parts():
        yield numbered(4).map(lambda sample: {"label": sample["label"] + 10})
        yield numbered(4).without_bad_rows(left_out=print)

    data = stoker.concat(parts()).split(0.99 - 0.1)[0].select("label")
    gc.collect()
    assert set(labels_in(Loader(data, 3))) < {0, 1, 2, 3, 10, 11, 12, 13}


class Owner:
    """As a LightningDataModule: its loader calls its method."""

    def __init__(self, on_call):
        self.on_call = on_call
        data = numbered(1000).augment(self.augment, fields=[stoker.Field("x", "uint8")])
        self.loader = Loader(data, 2, threads=2)

    def augment(self, *_):
        self.on_call()
        return 0


def test_a_cycle_through_a_function_is_collected():
    threads = len(os.listdir("/proc/self/task"))
    owner = Owner(int)
    next(iter(owner.loader))
    alive = weakref.ref(owner)
    del owner
    while alive() is not None:  # a worker may be in the method
        gc.collect()
    while len(os.listdir("/proc/self/task")) > threads:
        numbered(1)[0]  # if a worker collected it, it ends at the next call


def test_an_exception_that_was_caught_keeps_no_loader():
    def fail():
        data = numbered(4).map(
            lambda sample: 1 // int(sample["label"]), fields=[stoker.Field("x", "uint8")]
        )
        loader = Loader(data, 4, threads=1)
        with contextlib.suppress(ZeroDivisionError):
            list(loader)
        return weakref.ref(loader)

    alive = fail()
    numbered(1)[0]
    gc.collect()
    assert alive() is None


def test_a_loader_may_be_dropped_by_its_own_worker():
    held, may_drop, dropped = [], threading.Event(), threading.Event()

    def drop(*_):
        may_drop.wait(PATIENCE)
        held.clear()
        dropped.set()
        return 0

    held.append(
        Loader(numbered(9).augment(drop, fields=[stoker.Field("x", "uint8")]), 2, threads=1)
    )
    alive = weakref.ref(held[0])
    may_drop.set()
    assert dropped.wait(PATIENCE)
    assert alive() is None
    assert numbered(2)[1].label == 1
