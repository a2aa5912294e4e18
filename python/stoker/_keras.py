"""A loader as one of Keras's data sets."""

import importlib
from typing import Any

from stoker._epochs import Loops


def inputs_and_target(batch: Any, names: tuple[str, ...]) -> tuple[Any, ...]:
    as_dict = isinstance(batch, dict)
    fields = batch if as_dict else dict(zip(names, batch, strict=True))
    target = [fields.pop("label")] if "label" in fields else []
    if len(fields) == 1:
        return *fields.values(), *target
    return fields if as_dict else tuple(fields.values()), *target


def py_dataset(loops: Loops, names: tuple[str, ...], steps: int, samples_a_step: int) -> Any:
    """Keras peeks, reads ahead and starts again, so each batch is found by its number."""
    base: Any = importlib.import_module("keras").utils.PyDataset

    class Batches(base):  # type: ignore[misc]
        epoch = loops.core.position()[0]
        is_at_end = False

        def __len__(self) -> int:
            return steps

        def __getitem__(self, step: int) -> tuple[Any, ...]:
            if not 0 <= step < steps:
                raise IndexError(f"There is no batch {step} in an epoch of {steps}.")
            loops.seek(self.epoch, step * samples_a_step)
            batch = loops.next_in(loops.begin(), None)
            self.is_at_end |= step == steps - 1
            return inputs_and_target(batch, names)

        def on_epoch_end(self) -> None:
            self.epoch += self.is_at_end
            self.is_at_end = False

    return Batches()
