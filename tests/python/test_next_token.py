import numpy as np
from mpi_jobs import kill_after_ten_iterations, losses, run


def test_it_learns_text():
    # Knowing only how often each byte occurs leaves a loss above 3.
    found = losses(run("next_token", 2, "--most-loss", 2.9))
    assert found[0] > 5.5
    assert found[-1] < 2.9


def test_a_killed_run_goes_on_with_other_ranks_to_the_same_weights(tmp_path):
    random = np.random.default_rng(0)
    for name, size in ("web", 50_000), ("books", 3000):
        (random.integers(4, size=size).cumsum() % 256).astype(np.uint16).tofile(tmp_path / name)
    job = [tmp_path / "web", tmp_path / "books", "--checkpoint-every", 7]
    # It cannot finish before it is killed, and is taken on from wherever it got to.
    killed = [*job, "--checkpoint", tmp_path / "killed"]
    kill_after_ten_iterations("next_token", 2, *killed, "--iterations", 10**9)
    end = ["--iterations", int((tmp_path / "killed").read_bytes().split(b"\n")[1]) + 30]

    resumed = losses(run("next_token", 3, *killed, *end))
    calm = losses(run("next_token", 1, *job, "--checkpoint", tmp_path / "calm", *end))
    assert resumed == calm[-30:]
    assert (tmp_path / "killed").read_bytes() == (tmp_path / "calm").read_bytes()
