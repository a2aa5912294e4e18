"""Threads, interrupts, forks, exit and progress."""

import gzip
import hashlib
import itertools
import os
import pty
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PATIENCE, labels_in, numbered, output_of, start

import stoker
from stoker import Field, Loader


def test_waiting_lets_other_threads_run(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    rows = "".join(f"{row % 3}.5,{row}\n" for row in range(40_000))

    def write():
        with open(tmp_path / "pipe", "w") as pipe:
            pipe.write(rows)  # which is more than a pipe holds, so it needs the GIL again and again
            for row in range(40_000, 41_000):
                print(f"0.5,{row}", file=pipe, flush=True)

    with ThreadPoolExecutor() as pool:
        pool.submit(write)
        data = stoker.stream_csv(tmp_path / "pipe", label_dtype="i64", header=False)
        assert labels_in(Loader(data, 41_000, order="sequential")) == list(range(41_000))


def test_threads_share_one_epoch_and_drop_batches_anywhere():
    data = numbered(5000).map(lambda sample: sample["data"] + 1)
    loader = Loader(data, 7, threads=2)
    with ThreadPoolExecutor(4) as pool:
        for _ in range(3):
            parts = list(pool.map(list, [iter(loader)] * 4))
            assert sorted(itertools.chain(*pool.map(labels_in, parts))) == list(range(5000))


def test_a_function_cannot_use_the_loader_that_calls_it():
    data = numbered(4).map(lambda _: loader.position.epoch, fields=[Field("x", "uint8")])
    loader = Loader(data, 2, threads=0)
    with pytest.raises(stoker.OptionError, match="a function that it is calling"):
        list(loader)


def interrupted(script, *arguments):
    """Sends SIGINT at the script's first line of output, and returns the rest."""
    with start(script, *arguments) as process:
        timer = threading.Timer(PATIENCE, process.kill)
        timer.start()
        assert process.stdout.readline() == "now\n", process.stderr.read()
        process.send_signal(signal.SIGINT)
        process.wait()
        timer.cancel()
        assert (process.returncode, process.stderr.read()) == (0, "")
        return process.stdout.read().splitlines()


# The main thread says "now" through another, which can run only once the GIL is let go.
ANNOUNCE = """
        def announce_the_wait():
            sys.setswitchinterval(1000)
            go = threading.Event()
            threading.Thread(target=lambda: go.wait() and print("now")).start()
            go.set()
"""


def test_ctrl_c_ends_a_wait_and_loses_nothing():
    script = """
        may_go_on = threading.Event()
        def rows():
            yield from range(4)
            may_go_on.wait()
            yield from range(4, 8)
        def save(*_):
            print(len(loader.state_dict()))
            raise KeyboardInterrupt
        signal.signal(signal.SIGINT, save)
        loader = stoker.Loader(stoker.from_iterable(rows), 3, order="sequential")
        batches = iter(loader)
        next(batches)
        try:
            announce_the_wait()
            next(batches)
        except KeyboardInterrupt:
            may_go_on.set()
            print(*(batch.data for batch in batches))
    """
    assert interrupted(ANNOUNCE + script) == ["1", "[3 4 5] [6 7]"]


def test_ctrl_c_just_before_a_batch_is_ready_does_not_lose_it():
    """The worker is so slow that the loop is waiting, whenever it asks."""
    asked, sent = threading.Event(), []

    def read(sample):
        if sample["label"] == 0 and not sent:
            asked.wait(PATIENCE)
            sent.append(hashlib.sha256(bytes(2**23)))
            os.kill(os.getpid(), signal.SIGINT)
        return 0

    data = numbered(4).map(read, fields=[Field("x", "uint8")])
    batches = iter(Loader(data, 2, order="sequential", threads=1))
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        asked.set()
        next(batches)
    assert labels_in(batches) == [0, 1, 2, 3]


def test_leaving_a_loop_does_not_wait_for_a_generator_that_is_stuck():
    script = """
        stuck = threading.Event()
        def rows():
            yield from range(4)
            stuck.set()
            threading.Event().wait()
        for batch in stoker.Loader(stoker.from_iterable(rows), 2, order="sequential"):
            stuck.wait()
            break
        print("left")
    """
    assert output_of(script) == ["left"]


@pytest.mark.parametrize(
    "job",
    [
        "stoker.Loader(endless, 2, placement='resident')",
        "endless.without_bad_rows()",
        "stoker.standardize(endless)",
        "stoker.write_csv(endless, sys.argv[1] + '/out.csv')",
        "stoker.open_csv(f'/dev/fd/{yes.stdout.fileno()}')",
    ],
)
def test_ctrl_c_ends_an_upload_or_a_scan(job, tmp_path):
    script = f"""
        import subprocess
        yes = subprocess.Popen(["yes", "1,2"], stdout=subprocess.PIPE)
        # Each row takes long, for little memory.
        pictures = np.broadcast_to(np.uint8(0), (10**7, 1, 999, 999))
        endless = stoker.from_arrays(data=pictures).resize(2, 2)
        try:
            announce_the_wait()
            {job}
        except KeyboardInterrupt:
            print("interrupted")
        yes.kill()
    """
    assert interrupted(ANNOUNCE + script, tmp_path) == ["interrupted"]
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("placement", ["streamed", "resident"])
def test_ctrl_c_inside_a_function_is_not_kept_as_its_rows_error(placement):
    calls = []

    def read(sample):
        calls.append(sample["label"])
        if len(calls) == 30:
            signal.raise_signal(signal.SIGINT)
        return 0

    data = numbered(100).map(read, fields=[Field("x", "uint8")])
    labels, loader, batches, interrupts = [], None, None, 0
    while len(labels) < 100:
        try:
            loader = loader or Loader(data, 2, order="sequential", threads=0, placement=placement)
            batches = batches or iter(loader)
            labels += labels_in([next(batches)])
        except KeyboardInterrupt:
            interrupts += 1
            assert len(calls) == 30
    assert (interrupts, labels) == (1, list(range(100)))


BUSY = """
        def noisy(sample, random):
            return sample["data"] + random.random()
        data = stoker.from_arrays(data=np.zeros((9000, 64))).augment(noisy)
        loader = stoker.Loader(data, 500, threads=3)
"""


@pytest.mark.parametrize(
    "rest",
    [
        "kept = next(iter(loader))",
        "sys.modules['leak'] = cycle = [loader, next(iter(loader))]; cycle.append(cycle)",
        "threading.Thread(target=lambda: all(loader.forever()), daemon=True).start()",
        "threading.Thread(target=lambda: [data[0] for _ in iter(int, 1)], daemon=True).start()",
        "plain = stoker.Loader(stoker.from_arrays(data=range(99)), 1, threads=2).forever();"
        "threading.Thread(target=lambda: all(plain), daemon=True).start()",
    ],
)
def test_python_exits_cleanly_with_all_still_alive(rest):
    for _ in range(3):
        assert output_of(f"{BUSY}        {rest}\n        print('done')") == ["done"]


@pytest.mark.parametrize(
    "stuck", ["threading.Event().wait()", "all(os.stat('.') for _ in iter(int, 1))"]
)
def test_a_function_that_never_returns_does_not_keep_python_alive(stuck):
    script = f"""
        entered = threading.Event()
        def read(sample):
            entered.set()
            {stuck}
        data = stoker.from_arrays(data=range(9)).map(read, fields=[stoker.Field("x", "uint8")])
        loader = stoker.Loader(data, 2, threads=2)
        print(entered.wait())
    """
    assert output_of(script) == ["True"]


def test_after_a_fork_a_loader_raises_and_the_rest_works():
    script = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # of a fork with threads
        batches = iter(loader)
        kept = next(batches)
        if os.fork() == 0:
            for use in batches.__next__, loader.state_dict, lambda: loader.seek(1):
                try:
                    use()
                except stoker.OptionError as error:
                    print("fork" in str(error))
            print(kept.data.shape, len(list(stoker.Loader(data[:4], 2))))
            sys.exit()
        print(os.wait()[1], len(list(batches)))
    """
    assert output_of(BUSY + script) == ["True"] * 3 + ["(500, 64) 2", "0 17"]


@pytest.mark.parametrize("where", ["terminal", "notebook", "log"])
def test_progress_is_shown_only_where_someone_watches(where, tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"1.5,2\n3,4\n"))
    script = """
        stoker._progress.SECONDS_BEFORE_FIRST = stoker._progress.SECONDS_BETWEEN = 0
        if sys.argv[2] == "notebook":
            members = {"write": sys.stderr.write, "flush": int, "__module__": "ipykernel.iostream"}
            sys.stderr = type("OutStream", (), members)()
        stoker.open(sys.argv[1], progress=False).cache()
    """
    ours, theirs = pty.openpty() if where == "terminal" else os.pipe()
    with start(script, tmp_path / "t.gz", where, stderr=theirs) as process:
        assert process.wait(PATIENCE) == 0
    os.write(theirs, b".")
    shown = ""
    while not shown.endswith("."):
        shown += os.read(ours, 999).decode()
    if where == "log":
        assert shown == "."
    else:
        assert shown.startswith("\rstoker: caching: 100%, ")
        assert shown.endswith("   \r.")
