#!/usr/bin/env python3
"""Builds Stoker, and times it beside a bare loop and those of its peers that this Python has.

Every measurement is a fresh process, and the contestants take turns. The data comes from Debian's
dataset-fashion-mnist and from scikit-image. It takes 2 GB under build/peers, where the table and
the chart go too. For `parquet`, CMake must find Apache Arrow.
"""

import argparse
import importlib
import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

from python_peers import PEERS
from report import BARE, CACHED, FROM_PYTHON, STOKER, Rates, table
from workloads import FASHION_MNIST, WORKLOADS, WRITERS, Workload, write_files

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BIN, OUTPUT = ROOT / "build/torch/bin", ROOT / "build/peers"

Command = list[str | Path]


def versions_installed() -> dict[str, str]:
    """Of the peers that can be imported."""
    versions = {}
    for name, peer in PEERS.items():
        try:
            modules = [importlib.import_module(module) for module in peer.modules.split()]
            versions[name] = f"{modules[0].__name__} {modules[0].__version__}"
        except ImportError as error:
            print(f"leaving out {name}: {error}", file=sys.stderr)
    return versions


def build(with_torch: bool) -> None:
    options, targets = [], ["stoker_cli", "stoker_epochs", "stream_epochs", "bare_epochs"]
    targets.append("cached_epochs")
    if with_torch:
        options.append(f"-DLibTorch_ROOT={importlib.import_module('torch').__path__[0]}")
        targets.append("libtorch_epochs")
    configure = ["cmake", "--preset", "torch", "--log-level=ERROR", *options]
    make = ["cmake", "--build", "--preset", "torch", f"-j{os.cpu_count()}", "--target", *targets]
    for command in configure, make:
        subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


def prepare(work: Workload) -> None:
    OUTPUT.mkdir(exist_ok=True)
    if work.file in WRITERS:
        if not (OUTPUT / work.file).exists():
            WRITERS[work.file](OUTPUT / work.file)
    elif not (OUTPUT / "mnist.lmdb").exists():
        if not FASHION_MNIST.exists():
            sys.exit(f"{FASHION_MNIST} is missing. Install dataset-fashion-mnist.")
        write_files(OUTPUT)
        subprocess.run(
            [BIN / "stoker", "convert", "mnist.npz", "mnist.lmdb"], cwd=OUTPUT, check=True
        )


def contestants(work: Workload, installed: dict[str, str]) -> dict[str, Command]:
    found: dict[str, Command] = {STOKER: [BIN / "stoker_epochs"]}
    if work.name == "python-code":
        found = {}
    elif work.delimiter:
        found["Stoker, streamed"] = [BIN / "stream_epochs"]
    elif work.file == "jpeg":
        found[CACHED] = [BIN / "cached_epochs"]
    elif work.file not in WRITERS:
        found[BARE] = [BIN / "bare_epochs"]
    if "DataLoader" in installed and work.name in ("memory", "tabular"):
        found["libtorch's loader"] = [BIN / "libtorch_epochs"]
    for name in installed:
        if work.name in PEERS[name].workloads.split():
            found[name] = [sys.executable, HERE / "python_peers.py", name]
    return found


def ask(command: Command, mode: str, work: Workload) -> list[float]:
    details = work.name, OUTPUT / work.file, work.batch_size, work.shuffled, *work.shape
    output = subprocess.check_output([*command, mode, *map(str, details)])
    return list(json.loads(output.splitlines()[-1]))


def require_same_data(work: Workload, commands: dict[str, Command]) -> None:
    # Random crops agree only on average, filters differ, and DALI's shuffle blurs epochs' ends.
    expected = ask(next(iter(commands.values())), "digest", work)  # Stoker comes first
    for name, command in commands.items():
        loose = work.name == "augment" or (name, work.name) == ("DALI", "lmdb-shuffled")
        tolerance = 0.05 if work.file == "jpeg" else 5e-3 if loose else 1e-9
        found = ask(command, "digest", work)
        if found[0] != work.rows or not all(
            math.isclose(theirs, ours, rel_tol=tolerance)
            for theirs, ours in zip(found, expected, strict=True)
        ):
            sys.exit(f"{work.name}: {name} delivers {found}, but Stoker delivers {expected}")


def race(work: Workload, commands: dict[str, Command], rounds: int) -> dict[str, Rates]:
    times: dict[str, list[list[float]]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(ask(command, "time", work))
    return {
        name: Rates(*(work.rows / statistics.median(column) for column in zip(*runs, strict=True)))
        for name, runs in times.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    installed = versions_installed()
    build("DataLoader" in installed)
    results = {}
    for name in arguments.workloads:
        if name == "python-code" and FROM_PYTHON not in installed:
            continue
        print(f"timing {name}", file=sys.stderr)
        prepare(WORKLOADS[name])
        commands = contestants(WORKLOADS[name], installed)
        require_same_data(WORKLOADS[name], commands)
        results[name] = race(WORKLOADS[name], commands, arguments.rounds)

    versions = ", ".join(sorted(set(installed.values())))
    text = f"Thousands of samples a second. {versions}.\n\n{table(results)}"
    print(text)
    (OUTPUT / "table.md").write_text(text)
    (OUTPUT / "rates.json").write_text(json.dumps(results))
    try:
        importlib.import_module("chart").draw_chart(results, OUTPUT / "chart.png")
    except ImportError:
        print("leaving out the chart: it needs matplotlib", file=sys.stderr)


if __name__ == "__main__":
    main()
