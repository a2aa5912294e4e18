import os
import re
from functools import partial

import pytest
from mpi_jobs import kill_after_ten_iterations, losses, run
from support import stoker

train = partial(run, "data_parallel")


def test_two_ranks_follow_one():
    # 40 steps cross the end of an epoch.
    one = train(1, "--cpu", "--batch-size", 100, "--iterations", 40, "--least-accuracy", 0.8)
    two = train(2, "--cpu", "--batch-size", 50, "--iterations", 40, "--least-accuracy", 0.8)
    assert len(losses(one)) == 40
    assert losses(two) == pytest.approx(losses(one), rel=1e-3)
    assert re.search(r"validation accuracy \S+ on 400 samples", two)


def test_two_ranks_on_gpus_follow_one():
    gpus = len(re.findall(rb"^cuda:", stoker("devices").stdout, re.MULTILINE))
    if gpus == 0 and not os.environ.get("STOKER_GPU_LAUNCHER"):
        pytest.skip("there is no GPU")
    two = train(2, "--batch-size", 50, "--iterations", 3, "--skip-evaluation")
    assert f"rank 1 of 2 on cuda:{min(gpus - 1, 1)}" in two
    one = train(1, "--cpu", "--batch-size", 100, "--iterations", 3, "--skip-evaluation")
    assert len(losses(one)) == 3
    assert losses(two) == pytest.approx(losses(one), rel=1e-5)


def test_a_killed_run_ends_with_the_same_weights(tmp_path):
    job = ["--cpu", "--batch-size", 20, "--iterations", 240, "--checkpoint-every", 7]
    train(2, *job, "--checkpoint", tmp_path / "calm")

    killed = [*job, "--checkpoint", tmp_path / "killed"]
    kill_after_ten_iterations("data_parallel", 2, *killed)

    resumed = train(2, *killed)
    assert 0 < len(losses(resumed)) < 240
    assert (tmp_path / "killed").read_bytes() == (tmp_path / "calm").read_bytes()
