"""Feeds a Keras model from a CSV file, in place of a generator that reads it line by line.

    python keras_csv.py [FILE] [--by-line] [--checkpoint model.keras]

FILE has a header, numbers, and last a class from 0. Without one, the bundled digits are written to
one. With a checkpoint, a run that is killed goes on from the last whole epoch.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np

import stoker

BATCH_SIZE = 100


def by_line(path: Path) -> Iterator[tuple[Any, Any]]:
    """What Stoker replaces. It cannot shuffle, and parses under the GIL."""
    while True:
        with path.open() as lines:
            next(lines)
            while rows := [line.split(",") for line in itertools.islice(lines, BATCH_SIZE)]:
                table = np.array(rows, np.float32)
                yield table[:, :-1], table[:, -1]


def new_model(data: stoker.Dataset) -> Any:
    features, labels = next(iter(stoker.Loader(data, batch_size=10_000)))
    model = keras.Sequential(
        [
            keras.Input(features.shape[1:]),
            keras.layers.Rescaling(1 / float(np.abs(features).max())),
            keras.layers.Dense(128, activation="relu"),
            keras.layers.Dense(int(labels.max()) + 1, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def train(path: Path, arguments: argparse.Namespace) -> float:
    data = stoker.open_csv(path, label=-1)
    loader = stoker.Loader(data, batch_size=BATCH_SIZE)

    checkpoint: Path | None = arguments.checkpoint
    keras.utils.set_random_seed(0)
    resumes = checkpoint and checkpoint.exists()
    model = keras.saving.load_model(checkpoint) if resumes else new_model(data)
    # Keras reads ahead, so it is the model that knows how far training has got.
    epochs_done = int(model.optimizer.iterations) // len(loader)
    loader.seek(epochs_done)

    began = time.perf_counter()
    model.fit(
        by_line(path) if arguments.by_line else loader.forever(),
        steps_per_epoch=len(loader),
        initial_epoch=epochs_done,
        epochs=arguments.epochs,
        callbacks=[keras.callbacks.ModelCheckpoint(checkpoint)] if checkpoint else [],
        shuffle=False,
        verbose=2,
    )
    print(f"trained in {time.perf_counter() - began:.1f} s")
    in_order = stoker.Loader(data, batch_size=BATCH_SIZE, order="sequential")
    loss, accuracy = model.evaluate(in_order.for_keras(), verbose=0)
    print(f"loss {loss:.6f} and accuracy {accuracy:.2%} on the training data")
    return float(accuracy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--by-line", action="store_true", help="use the generator, to compare")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--least-accuracy", type=float, default=0)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = arguments.file or Path(folder, "digits.csv")
        if not arguments.file:
            pair = sorted((Path(__file__).parents[2] / "data/digits").glob("train-*"))
            stoker.write_csv(stoker.open_idx(pair[0], pair[1]), path)
        if train(path, arguments) < arguments.least_accuracy:
            sys.exit(f"That is less than {arguments.least_accuracy:.2%}.")


if __name__ == "__main__":
    main()
