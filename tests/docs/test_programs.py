"""Runs the programs of the README and the manual as a reader would, among the sample files.

A block whose first line is a comment with a file's name is saved as that file. A `console` block is
commands after "$ ", and what they print. There "..." stands for anything, and a number with a point
may be off by a twentieth, since models train a little differently on each machine. A page's other
`python` blocks are run together, and so is any other `cpp` block with a `main`.
"""

import math
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DECIMAL = r"\d+\.\d+"
BUILD_AND_RUN = "$ c++ -std=c++20 main.cpp $(pkg-config --cflags --libs stoker) && ./a.out\n...\n"


class Session(NamedTuple):
    files: dict[str, str]
    text: str

    def commands(self):
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)

    def uses(self, name):
        return ("cmake" if name == "CMakeLists.txt" else name) in self.text

    def kind(self):
        """What it needs. The names are for `pytest -k`."""
        sources = "".join(code for name, code in self.files.items() if self.uses(name))
        if "$ python" in self.text:
            return "with_torch" if "torch" in sources else "with_numpy"
        return "with_cuda" if "$ nvcc" in self.text else "with_library"


def sessions_of(page):
    files, texts, loose_python = {}, [], ""
    for language, code in re.findall(r"^```(\S+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if name := re.match(r"(?:#|//) (\w+\.(?:py|cpp|cu|txt))\b", code):
            files[name[1]] = code
        elif language == "console":
            texts.append(code)
        elif language == "python":
            loose_python += code
        elif "int main(" in code:
            yield Session({"main.cpp": code}, BUILD_AND_RUN)
    if loose_python:
        yield Session({"main.py": loose_python}, "$ python main.py\n...\n")
    yield from (Session(files, text) for text in texts)
    for name in files:
        through_cmake = name in files.get("CMakeLists.txt", "")
        assert through_cmake or Session(files, "".join(texts)).uses(name), f"{name} is never run"


def matches(shown, printed):
    parts = [re.split(DECIMAL, part) for part in re.split(r"\.\.\.\n?", shown)]
    pattern = ".*?".join(f"({DECIMAL})".join(map(re.escape, words)) for words in parts)
    found = re.fullmatch(pattern, printed, re.S)
    return bool(found) and all(
        math.isclose(float(ours), float(theirs), rel_tol=0.05)
        for ours, theirs in zip(re.findall(DECIMAL, shown), found.groups(), strict=True)
    )


def test_output_must_be_as_it_is_shown():
    assert matches("a 0.90\n...\nz\n", "a 0.92\nb\nc\nz\n")
    for other in "a 0.80\nz\n", "b 0.90\nz\n", "a 0.90\nz\nmore\n":
        assert not matches("a 0.90\n...\nz\n", other)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run([sys.executable, ROOT / "data/make_samples.py", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """With this Python first, and the build in STOKER_BUILD installed."""
    prefix = tmp_path_factory.mktemp("prefix")
    if build := os.environ.get("STOKER_BUILD"):
        subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)
    path = prefix / "bin", Path(sys.executable).parent, os.environ["PATH"]
    return os.environ | {
        "PATH": ":".join(map(str, path)),
        "CMAKE_PREFIX_PATH": str(prefix),
        "PKG_CONFIG_PATH": ":".join(map(str, prefix.glob("lib*/pkgconfig"))),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_btl": "self,vader",
        "PET_MASTER_ADDR": "127.0.0.1",
    }


@pytest.mark.parametrize(
    "session",
    [
        pytest.param(session, id=f"{page.relative_to(ROOT)}-{number}-{session.kind()}")
        for page in PAGES
        for number, session in enumerate(sessions_of(page))
    ],
)
def test_it_prints_what_the_page_shows(session, samples, environment, tmp_path):
    if session.kind() == "with_torch":
        pytest.importorskip("torch")
        environment = environment | {"CUDA_VISIBLE_DEVICES": ""}  # NCCL lets no ranks share a GPU
    if session.kind() == "with_cuda" and not os.environ.get("STOKER_GPU_LAUNCHER"):
        if b"cuda:0" not in subprocess.check_output(["stoker", "devices"], env=environment):
            pytest.skip("there is no GPU")
    for sample in samples.iterdir():
        (tmp_path / sample.name).symlink_to(sample)
    for name, code in session.files.items():
        (tmp_path / name).write_text(code)
    for command, shown in session.commands():
        printed = subprocess.check_output(
            ["bash", "-o", "pipefail", "-c", command], cwd=tmp_path, env=environment, text=True
        )
        assert matches(shown, printed), f"$ {command}\n{printed}"
