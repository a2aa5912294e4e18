"""What training loops count on."""

import inspect
import itertools
import json
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from support import labels_in, numbered, output_of

import stoker
from stoker import Loader, Transform


def stream(size):
    return stoker.from_iterable(lambda: ((0.0, row) for row in range(size)))


@pytest.fixture(params=[numbered, stream])
def make(request):
    window = 0 if request.param is numbered else 6
    return lambda: Loader(request.param(10), 4, seed=3, shuffle_window=window)


@pytest.fixture
def epochs(make):
    loader = make()
    return [labels_in(loader) for _ in range(4)]


def test_each_loop_is_a_new_shuffle_of_all_rows(epochs):
    assert all(sorted(epoch) == list(range(10)) for epoch in epochs)
    assert len(set(map(tuple, epochs))) == 4


def test_iter_alone_moves_nothing(make, epochs):
    loader = make()
    batches = iter(loader)
    first = next(batches)
    iter(loader)
    assert labels_in([first, *batches]) == epochs[0]
    assert list(batches) == []


def test_the_epoch_turns_at_its_last_batch(make, epochs):
    loader = make()
    assert labels_in(itertools.islice(loader, 3)) == epochs[0]
    assert loader.position == (1, 0)
    assert labels_in(loader) == epochs[1]


def test_after_a_break_comes_a_whole_epoch(make, epochs):
    loader = make()
    next(iter(loader))
    assert labels_in(loader) == epochs[1]


def test_after_a_state_comes_the_rest_of_its_epoch(make, epochs):
    saved = make()
    saved.seek(2)
    next(iter(saved))
    state = json.loads(json.dumps(saved.state_dict()))
    for announced in False, True:
        loader = make()
        loader.load_state_dict(state)
        if announced:
            loader.sampler.set_epoch(2)
        assert [labels_in(loader), labels_in(loader)] == [epochs[2][4:], epochs[3]]
    loader.load_state_dict(state)
    loader.set_epoch(3)
    assert labels_in(loader) == epochs[3]


def test_a_state_that_is_loaded_inside_a_loop_holds_for_the_next(make, epochs):
    loader = make()
    next(iter(loader))
    state = loader.state_dict()
    for _ in loader:
        loader.load_state_dict(state)
    assert labels_in(loader) == epochs[0][4:]


def test_ranks_are_warned_of_a_batch_with_no_rows():
    with pytest.warns(UserWarning, match="last_batch="):
        loader = Loader(numbered(12), 4, shard=stoker.Shard(1, 2))
    assert [len(batch.label) for batch in loader] == [4, 0]
    with warnings.catch_warnings(action="error"):
        assert len(Loader(numbered(13), 4, shard=stoker.Shard(1, 2)).sampler) == 7
        Loader(numbered(12), 4, shard=stoker.Shard(1, 2), last_batch="keep")


def test_set_epoch_starts_one_again(make, epochs):
    loader = make()
    next(iter(loader))
    loader.set_epoch(0)
    assert labels_in(loader) == epochs[0]


def test_forever_is_a_generator_of_all_epochs(make, epochs):
    batches = make().forever()
    assert inspect.isgenerator(batches)
    assert labels_in(itertools.islice(batches, 9)) == [*epochs[0], *epochs[1], *epochs[2]]


def test_two_loops_at_once_are_refused(make):
    loader = make()
    with pytest.raises(stoker.OptionError, match="Another loop"):
        list(zip(loader, loader, strict=True))


def test_len_is_known_unless_it_is_a_stream():
    assert [len(Loader(numbered(10), 4, last_batch=last)) for last in ("keep", "drop")] == [3, 2]
    loader = Loader(stream(3), 2, order="sequential")
    assert loader
    with pytest.raises(TypeError, match="no len"):
        len(loader)
    assert len(list(loader)) == 2


def test_last_rows_leave_the_padding_out():
    loader = Loader(numbered(10), 4, last_batch="pad")
    seen = [(batch.label.tolist(), loader.last_rows().tolist()) for batch in loader]
    assert [(len(labels), len(rows)) for labels, rows in seen] == [(4, 4), (4, 4), (4, 2)]
    assert all(labels[: len(rows)] == rows for labels, rows in seen)


def test_seek_gets_a_loop_past_a_bad_row():
    data = stoker.from_arrays(data=[1, 2, 300, 4, 5], label=range(5)).cast("uint8")
    loader = Loader(data, 2, order="sequential")
    batches = iter(loader)
    next(batches)
    with pytest.raises(stoker.RowError) as caught:
        next(batches)
    assert (caught.value.row, loader.position) == (2, (0, 2))
    loader.seek(0, 4)
    assert labels_in(batches) == [4]

    loader = Loader(data, 2, on_bad_row="replace")
    assert len(labels_in(loader)) == 5
    assert [error.row for error in loader.bad_rows] == [2]


def test_a_state_of_something_else_is_refused():
    loader = Loader(numbered(10), 4)
    with pytest.raises(stoker.DataError, match="seed"):
        loader.load_state_dict(Loader(numbered(10), 4, seed=1).state_dict())
    with pytest.raises(stoker.DataError, match="state_dict"):
        loader.load_state_dict({"_num_yielded": 3})


def test_ranks_share_an_epoch_and_are_warned_if_they_do_not():
    script = """
        import warnings
        data = stoker.from_arrays(data=range(4))
        loader = stoker.Loader(data, 2, order="sequential", shard=stoker.Shard.from_environment())
        print(next(iter(loader)).data)
        list(stoker.Loader(data, 2, shard=stoker.Shard()))
        with warnings.catch_warnings(record=True) as caught:
            list(stoker.Loader(data, 2))
        print(caught[0].filename, caught[0].message)
    """
    batch, warning = output_of(script, RANK="1", WORLD_SIZE="2", LOCAL_RANK="1")
    assert batch == "[2 3]"
    assert warning.startswith("<string> This job has 2 ranks")


@pytest.mark.parametrize(
    ("options", "kind", "complaint"),
    [
        ({"batch_size": 0}, ValueError, "batch_size= is 0"),
        ({"batch_size": 2.5}, TypeError, "batch_size= is 2.5. Give a whole number"),
        ({"seed": -1}, stoker.OptionError, "seed= is -1. Give a number from 0"),
        ({"order": True}, stoker.OptionError, "Give 'shuffle', 'sequential', 'random' or 'blocks'"),
        ({"batch_size": 11, "last_batch": "drop"}, stoker.OptionError, 'last_batch="drop" would'),
        ({"transforms": [abs]}, TypeError, "transforms= is .* Give a stoker.Transform"),
        ({"transforms": Transform(resize=(2, 2))}, TypeError, "Give a stoker.Resize"),
        ({"transforms": Transform(flip="no")}, TypeError, "flip= is 'no'. Give True or False"),
        ({"transforms": Transform(dtype=float)}, stoker.OptionError, "dtype= is 'float'"),
        ({"transforms": Transform(dtype="i8")}, stoker.OptionError, "NumPy counts bytes"),
        ({"seed": None}, TypeError, "seed= is None"),
        ({"shuffle": True}, TypeError, "unless order='sequential'"),
        ({"memory_fraction": 2}, stoker.OptionError, "memory_fraction= is 2"),
        ({"device": "gpu"}, stoker.OptionError, "device= is 'gpu'"),
        ({"device": "cuda"}, stoker.OptionError, "Set framework="),
        ({"device": "cuda:99", "framework": "dlpack"}, stoker.DeviceError, "GPU|CUDA"),
        ({"framework": "tf"}, stoker.OptionError, "framework= is 'tf'"),
    ],
)
def test_a_wrong_option_is_named_as_python_spells_it(options, kind, complaint):
    with pytest.raises(kind, match=complaint):
        Loader(numbered(10), **{"batch_size": 2} | options)


def test_all_prints_readably():
    loader = Loader(numbered(10), np.int64(4), placement="resident", threads=1, depth=3)
    list(loader)
    assert repr(loader.dataset).splitlines()[-3:] == [
        "  samples: 10",
        "  field data: f32 3",
        "  field label: i64 scalar",
    ]
    assert repr(loader).startswith("<stoker.Loader: 3 batches of 4 (data, label); cpu, resident")
    plan, stats = loader.plan, loader.stats
    assert (plan.device, plan.placement, plan.resident_rows, plan.threads, plan.file_access) == (
        *("cpu", "resident", 10, 1, "none"),
    )
    assert (stats.batches, stats.samples) == (3, 10)
    assert str(stats).startswith("waited for data")
    assert str(stats).endswith(stats.advice)


def test_what_a_loader_was_made_with_cannot_be_set():
    loader = Loader(numbered(4), 2)
    for name in "batch_size", "dataset", "fields":
        with pytest.raises(AttributeError):
            setattr(loader, name, getattr(loader, name))


@pytest.mark.parametrize("ranks", [1, 2])
def test_best_is_never_the_cpu_where_only_the_framework_finds_a_gpu(ranks):
    program = f"""
import sys, types, numpy, stoker
cuda = types.SimpleNamespace(is_available=lambda: True, current_device=lambda: 0)
sys.modules["torch"] = types.SimpleNamespace(cuda=cuda, Tensor=type(None))
data = stoker.from_arrays(data=numpy.zeros(4))
stoker.Loader(data, 1, device="best", framework="torch", shard=stoker.Shard(0, {ranks}))
"""
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    ran = subprocess.run(
        [sys.executable, "-c", program], env=hidden, capture_output=True, text=True
    )
    assert "stoker.DeviceError" in ran.stderr
