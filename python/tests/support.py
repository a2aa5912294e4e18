import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image

import stoker

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # seconds, after which a test that hangs fails

# A job in the background starts with it ignored, and would pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)


def numbered(size):
    """Row r has the data [10r, 10r + 1, 10r + 2] and the label r."""
    rows = np.arange(size)
    return stoker.from_arrays(data=(10 * rows[:, None] + [0, 1, 2]).astype("f4"), label=rows)


def labels_in(batches):
    return [int(label) for batch in batches for label in batch.label]


def column(data, field="data"):
    return np.array([getattr(sample, field) for sample in data])


def write_pictures(folder, count=12):
    """Noise of several sizes in the classes a and b, in the order in which they are opened."""
    random, pictures = np.random.default_rng(0), []
    for number in range(count):
        pixels = random.integers(256, size=(*random.integers(20, 50, 2), 3), dtype=np.uint8)
        path = folder / "ab"[2 * number // count] / f"{number:02}.ppm"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
        pictures.append(pixels)
    return pictures


def start(script, *arguments, **options):
    """A Python of its own, which has imported what most scripts need."""
    imports = "import os, signal, sys, threading\nimport numpy as np\nimport stoker\n"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-u", "-c", imports + textwrap.dedent(script), *map(str, arguments)],
        text=True,
        **pipes | options,
    )


def output_of(script, *arguments, **variables):
    """It must end well, and silently."""
    with start(script, *arguments, env=os.environ | variables) as process:
        try:
            output, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, "")
    return output.splitlines()
