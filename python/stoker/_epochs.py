"""How Python's loops go through a loader's one position."""

import threading
from collections.abc import Callable, Generator
from typing import Any, Self

from stoker import _core
from stoker._errors import OptionError
from stoker._shard import warn_unless_alone


class Loops:
    """What all loops over one loader share."""

    def __init__(
        self,
        core: _core.Loader,
        make_batch: Callable[[list[_core.Tensor]], Any],
        keep: object,
        warns: bool,
    ) -> None:
        self.core = core
        self.make_batch = make_batch
        self.keep = keep  # what must live as long as the core
        self.warns = warns  # at the first loop, since ranks may start after the loader is made
        self.latest: object = None  # what stands for the latest loop to have begun
        self.was_placed = False  # by seek or a state, since the latest batch
        self.beginning = threading.Lock()

    def seek(self, epoch: int, sample: int = 0) -> None:
        self.core.seek(epoch=epoch, sample=sample)
        self.was_placed = True

    def set_epoch(self, epoch: int) -> None:
        if not (self.was_placed and self.core.position()[0] == epoch):
            self.seek(epoch)

    def begin(self) -> object:
        if self.warns:
            self.warns = False
            warn_unless_alone(stacklevel=4)
        self.latest = object()
        return self.latest

    def next_in(self, loop: object, epoch: int | None) -> Any:
        """A batch, or None if `epoch` is given and that is over."""
        if loop is not self.latest:
            raise OptionError(
                "Another loop over this loader has begun, and a loader has one position. Give each "
                "loop a Loader of its own; they can share the Dataset."
            )
        tensors = self.core.next() if epoch is None else self.core.next_in(epoch)
        if tensors is None:
            return None
        self.was_placed = False
        return self.make_batch(tensors)

    def forever(self) -> Generator[Any, None, None]:
        loop = self.begin()
        while True:
            yield self.next_in(loop, None)


class Epoch:
    """Unlike a generator it outlasts an error, so `seek` can take it past a bad row."""

    def __init__(self, loops: Loops) -> None:
        self._loops = loops
        self._loop: object = None
        self._number = 0
        self._has_ended = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._loop is None:
            self._begin()
        batch = None if self._has_ended else self._loops.next_in(self._loop, self._number)
        if batch is None:
            self._has_ended = True
            raise StopIteration
        return batch

    def _begin(self) -> None:
        loops = self._loops
        with loops.beginning:
            if self._loop is not None:  # another thread came first
                return
            self._number, sample = loops.core.position()
            if sample > 0 and not loops.was_placed:  # a loop was left early
                self._number += 1
                loops.seek(self._number)
            self._loop = loops.begin()


class Sampler:
    """As much of PyTorch's as training loops use."""

    def __init__(self, loops: Loops, samples: int | None) -> None:
        self.set_epoch = loops.set_epoch
        self._samples = samples

    def __len__(self) -> int:
        if self._samples is None:
            raise TypeError("The sampler of a stream has no len().")
        return self._samples

    def __bool__(self) -> bool:
        return True
