"""The hand-over on a GPU. A simulator finds a missing wait however short the work is."""

import ctypes
import itertools
import os
import sys

import numpy as np
import pytest
from stand_ins import Array, Stream, cuda, jax_on, torch_on
from support import numbered, output_of

import stoker
from stoker import Loader, Transform

ON_GPU = {"device": "cuda", "framework": "dlpack"}
STEPS = 30

try:
    Loader(numbered(1), 1, **ON_GPU)
except stoker.DeviceError as error:
    if os.environ.get("STOKER_GPU_LAUNCHER"):
        raise
    pytest.skip(str(error), allow_module_level=True)


def batches(data, **options):
    loader = Loader(data, 8, transforms=Transform(scale=0.5), **options)
    return itertools.islice(loader.forever(), STEPS)


def assert_as_on_the_cpu(data, copies):
    expected = [array for batch in batches(data) for array in batch]
    for values, array in zip(copies, expected, strict=True):
        np.testing.assert_array_equal(values(), array, strict=True)


@pytest.fixture(params=["streamed", "resident"])
def placement(request):
    return request.param


@pytest.mark.parametrize("number", [None, 1, 2, "own"])
def test_a_batch_is_ready_on_the_consumers_stream_and_kept_for_it(placement, number):
    data = numbered(16)
    with Stream() as loaders, Stream(own=number == "own") as reader:
        number = reader.cuda_stream or number
        copies = [
            reader.copy(Array(tensor.__dlpack__(stream=number)))
            for batch in batches(data, placement=placement, stream=loaders, **ON_GPU)
            for tensor in batch
        ]
        assert_as_on_the_cpu(data, copies)


@pytest.mark.parametrize("own", [False, True])
def test_torch_gets_batches_on_its_current_stream(placement, own, monkeypatch):
    data = numbered(16)
    with Stream(own) as reader:
        monkeypatch.setitem(sys.modules, "torch", torch_on(reader))
        copies = [
            reader.copy(array)
            for batch in batches(data, placement=placement, device="best", framework="torch")
            for array in batch
        ]
        assert_as_on_the_cpu(data, copies)


def test_jax_gets_copies_since_its_stream_is_unknown(placement, monkeypatch):
    data = numbered(16)
    with Stream() as reader, Stream() as for_events:
        monkeypatch.setitem(sys.modules, "jax", jax_on(reader, for_events))
        delivered = batches(data, placement=placement, device="cuda:0", framework="jax")
        copies = [copy for batch in delivered for copy in batch]
        del delivered
        assert_as_on_the_cpu(data, copies)


def test_kept_tensors_outlive_their_loader(placement):
    data = numbered(16)
    kept = [tensor for batch in batches(data, placement=placement, **ON_GPU) for tensor in batch]
    with Stream() as reader:
        arrays = (Array(tensor.__dlpack__(stream=reader.cuda_stream)) for tensor in kept)
        assert_as_on_the_cpu(data, [reader.copy(array) for array in arrays])
        kept.clear()


def test_what_python_may_make_at_random_is_not_frozen_on_the_card():
    pictures = [np.full((1, 4 + row, 5), row, np.uint8) for row in range(9)]
    data = stoker.from_samples(pictures, fields=[stoker.Field("data", "uint8", (1, None, None))])
    data = data.resize(3, 3)
    assert Loader(data, 8, **ON_GPU).plan.placement == "streamed"
    assert Loader(data.cache(), 8, **ON_GPU).plan.placement == "resident"
    with Stream(own=False) as reader:
        copies = [reader.copy(Array(batch.data.__dlpack__())) for batch in batches(data, **ON_GPU)]
        assert_as_on_the_cpu(data, copies)


def test_the_protocol_names_the_device_and_refuses_stream_zero():
    count = ctypes.c_int()
    cuda("cudaGetDeviceCount", ctypes.byref(count))
    loader = Loader(numbered(4), 2, shard=stoker.Shard(1, 2), **ON_GPU)
    tensor = next(iter(loader)).data
    assert tensor.__dlpack_device__() == (2, 1 % count.value)
    with pytest.raises(BufferError):
        tensor.__dlpack__(stream=0)


def test_python_exits_cleanly_with_tensors_on_the_card(placement):
    script = """
        data = stoker.from_arrays(data=range(99))
        loader = stoker.Loader(data, 2, device="cuda", framework="dlpack", placement=sys.argv[1])
        batch = next(iter(loader))
        capsule = batch.data.__dlpack__()
        print(loader.plan.placement)
    """
    assert output_of(script, placement) == [placement]
