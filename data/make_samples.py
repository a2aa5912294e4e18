#!/usr/bin/env python3
"""Writes the small files that the manual's programs read. It needs nothing but Python.

The digits are MNIST's, and the rest is made up.
"""

import argparse
import gzip
import math
import struct
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent


def write_lines(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


def write_digits(folder: Path, part: str, count: int) -> None:
    """A folder of pictures for each digit."""
    pixels = gzip.decompress((HERE / f"digits/{part}-images-idx3-ubyte.gz").read_bytes())[16:]
    labels = gzip.decompress((HERE / f"digits/{part}-labels-idx1-ubyte.gz").read_bytes())[8:]
    for row, label in enumerate(labels[:count]):
        path = folder / str(label) / f"{row}.pgm"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"P5 28 28 255\n" + pixels[784 * row : 784 * (row + 1)])


def write_fruit(path: Path, random: Random) -> None:
    kinds = {"apple": (165, 74, 71), "lemon": (115, 60, 83), "pear": (175, 66, 92)}
    lines = ["id,weight,width,height,kind"]
    for row in range(1000):
        kind = random.choice(list(kinds))
        sizes = ",".join(f"{random.gauss(mean, 0.08 * mean):.1f}" for mean in kinds[kind])
        lines.append(f"F-{row},{sizes},{kind}")
    write_lines(path, lines)


def write_houses(path: Path, random: Random, count: int, towns: dict[str, float]) -> None:
    """With empty cells in `age`, and a word in place of every 400th `area`."""
    lines = ["area,age,town,kind,price"]
    for row in range(1, count + 1):
        area, age = random.randrange(30, 200), random.randrange(80)
        town, kind = random.choice(list(towns)), random.choice(["flat", "house"])
        price = 3 * area - age + towns[town] + 40 * (kind == "house") + random.gauss(0, 10)
        cells = "ask" if row % 400 == 0 else area, "" if row % 150 == 0 else age, town, kind
        lines.append(f"{','.join(map(str, cells))},{price:.1f}")
    write_lines(path, lines)


def write_tokens(path: Path, text: bytes) -> None:
    """Bare 16-bit tokens, as nanoGPT has them. Here a token is a byte."""
    path.write_bytes(struct.pack(f"<{len(text)}H", *text))


def write_recordings(folder: Path, random: Random) -> None:
    """Files of different lengths, with a reading on each line and the class in the name."""
    for number in range(100):
        name, pace = ("run", 0.9) if number % 2 else ("walk", 0.3)
        readings = (math.sin(pace * step) for step in range(random.randrange(20, 60)))
        write_lines(folder / f"{name}-{number:02}.txt", [f"{value:.3f}" for value in readings])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    random = Random(0)
    write_digits(folder / "digits/train", "train", 4000)
    write_digits(folder / "digits/test", "t10k", 1000)
    write_fruit(folder / "fruit.csv", random)
    towns = {"Bonn": 90.0, "Kiel": 20.0, "Ulm": 150.0}
    write_houses(folder / "houses.csv", random, 2000, towns)
    write_houses(folder / "houses-test.csv", random, 500, {"Kiel": 20.0, "Ulm": 150.0})
    offers = ["id,area,age,town,kind", "A-1,80,10,Ulm,flat", "A-2,150,30,Kiel,house"]
    write_lines(folder / "offers.csv", offers)
    write_tokens(folder / "prose.bin", 10 * (HERE.parent / "LICENSE").read_bytes())
    sums = (f"{a}+{b}={a + b} " for a in range(80) for b in range(80))
    write_tokens(folder / "sums.bin", "".join(sums).encode())
    write_recordings(folder / "recordings", random)


if __name__ == "__main__":
    main()
