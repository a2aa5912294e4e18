"""The loader, and how training loops go through its epochs."""

import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, Never, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stoker import _core, _keras, _tuples
from stoker._dataset import Dataset, bools_among
from stoker._epochs import Epoch, Loops, Sampler
from stoker._errors import DataError, DoubtWarning, OptionError, RowError
from stoker._frameworks import Framework, gpu_for, hand_over_for
from stoker._options import Transform
from stoker._own_code import Samples, from_samples
from stoker._progress import Progress, reporting
from stoker._reports import Plan, Position, Stats
from stoker._shard import Shard, warn_of_empty_batches

IN_PLACE_OF = {
    "shuffle": "It shuffles unless order='sequential'.",
    "drop_last": "Use last_batch='drop'.",
    "num_workers": "It has threads=, which is best left unset.",
    "persistent_workers": "Its threads always last.",
    "prefetch_factor": "It has depth=.",
    "pin_memory": "Use device='cuda', with framework='torch'.",
    "generator": "Use seed=.",
    "sampler": "Use order=, weights= or shard=.",
    "batch_sampler": "Use order=, weights=, shard= or group_by_length=.",
    "collate_fn": "Fields are stacked, and sequences padded. For more, use transforms= or map().",
    "transform": "Use transforms=[stoker.Transform(...)], or augment() for any function.",
    "fields": "That is for stoker.from_samples.",
}


class Loader:
    """Turns a data set into batches, which depend only on data, options and position.

    A `for` loop over it is one epoch of named tuples, with the fields in order. Each loop starts a
    new epoch, except that the first after `seek` or `load_state_dict` goes on from there. A batch
    never changes while any of its tensors is alive; copy those that you keep for long.

    Any thread may use it. In the child of a fork, it raises OptionError.

    Args:
        data: A Dataset, or what `from_samples` takes.
        batch_size: Rows in a batch, for one rank.
        order: "shuffle", "sequential", "random" (with replacement) or "blocks".
        seed: Of the order and of all augmentation.
        last_batch: A short last batch is kept, dropped, or padded with the epoch's first rows.
            None keeps it, but warns if that can leave a rank with no rows.
        transforms: What happens to fields on their way. The others are copied exactly.
        device: "cpu", "cuda", "cuda:1", a torch.device, or "best" for a GPU if there is one.
        framework: "numpy", which None means too; "torch"; "jax"; or "dlpack" for any library's
            `from_dlpack`.
        as_dict: Makes each batch a dict.
        shard: This rank's part of a data-parallel job. If None, the whole.
        placement: Whether rows are "resident" in the device's memory or "streamed". "automatic"
            keeps on a GPU what fits, unless Python code makes the rows.
        memory: The most bytes to hold on the device. If None, rows are kept on a GPU only if all
            fit in a quarter of its free memory.
        memory_fraction: The same as a share of the device's memory.
        depth: Slots of the ring that are prepared ahead; 2 is double buffering.
        threads: Workers. With 0 the loop's own thread does the work. If None, they suit the
            source and the device: rows that are in memory get few or none on the CPU.
        stream: The CUDA stream that the loop works on, or its handle. Batches are ready on the
            framework's current stream in any case; this only saves ordering a second one.
        shuffle_window: Rows that a stream holds in order to shuffle. If 0, it stays in order.
        block_size: Rows in a block of the order "blocks".
        on_bad_row: "fail" raises a RowError; "replace" puts a good row in its place.
        max_bad_rows: Distinct rows that may be replaced.
        weights: One for each row, which are then drawn with replacement, in proportion.
        epoch_size: Samples in an epoch, with weights or a mixture. As many as rows if 0.
        group_by_length: Sorts so many samples at a time by length, to save padding; not if 0. It
            goes by `data`, or else the first sequence.
        progress: Of the rows that are read now. True shows it on a terminal or in a notebook, and
            a function gets (done, total).
    """

    def __init__(
        self,
        data: Dataset | Samples,
        batch_size: int,
        *,
        order: Literal["shuffle", "sequential", "random", "blocks"] = "shuffle",
        seed: int = 0,
        last_batch: Literal["keep", "drop", "pad"] | None = None,
        transforms: Transform | Iterable[Transform] = (),
        device: object = "cpu",
        framework: Framework | None = None,
        as_dict: bool = False,
        shard: Shard | None = None,
        placement: Literal["automatic", "streamed", "resident"] = "automatic",
        memory: int | None = None,
        memory_fraction: float | None = None,
        depth: int = 2,
        threads: int | None = None,
        stream: object = None,
        shuffle_window: int = 0,
        block_size: int = 256,
        on_bad_row: Literal["fail", "replace"] = "fail",
        max_bad_rows: int = 100,
        weights: ArrayLike | None = None,
        epoch_size: int = 0,
        group_by_length: int = 0,
        progress: Progress = True,
        **others: Never,
    ) -> None:
        for key in others:
            raise TypeError(
                f"Loader has no option {key}=. {IN_PLACE_OF.get(key, 'See its help().')}"
            )
        self._dataset = data if isinstance(data, Dataset) else from_samples(data)
        own = Shard() if shard is None else shard
        if not isinstance(own, Shard):
            raise TypeError(f"shard= is {shard!r}. Give a stoker.Shard.")
        if memory and memory_fraction:
            raise OptionError("Loader: there are both memory= and memory_fraction=. Set one.")
        if placement == "automatic" and self.dataset._runs_python:
            placement = "streamed"
        transforms = list(transforms) if isinstance(transforms, Iterable) else [transforms]
        gpu = gpu_for(device, framework, own)
        with reporting("loading", progress) as report:
            self._core = _core.make_loader(
                self.dataset._core,
                batch_size=batch_size,
                order=order,
                seed=seed,
                last_batch=last_batch,
                transforms=transforms,
                gpu=gpu,
                stream=getattr(stream, "cuda_stream", stream),
                shard=shard,
                placement=placement,
                memory=memory,
                memory_fraction=memory_fraction,
                depth=depth,
                threads=threads,
                shuffle_window=shuffle_window,
                block_size=block_size,
                on_bad_row=on_bad_row,
                max_bad_rows=max_bad_rows,
                weights=weights,
                epoch_size=epoch_size,
                group_by_length=group_by_length,
                progress=report,
            )
        self._batch_size = batch_size
        self._fields = names = tuple(self._core.fields())
        self._steps = self._core.steps() if self.dataset.has_size else None
        self._samples_a_step = batch_size * own.world_size
        samples = (epoch_size or len(self.dataset)) if self.dataset.has_size else None
        if last_batch is None:
            warn_of_empty_batches(own, samples, batch_size)

        warn_of_unit_means(self.dataset, transforms)

        bools = delivered_bools(self.dataset, transforms)
        hand_over = hand_over_for(framework, gpu, [name in bools for name in names])
        make = _tuples.dict_maker(names) if as_dict else _tuples.maker("Batch", names)
        self._loops = Loops(
            self._core,
            lambda tensors: make(hand_over(tensors)),
            keep=(self.dataset, stream),
            warns=shard is None,
        )
        self.sampler = Sampler(self._loops, samples and -(-samples // own.world_size))
        """For code that calls `loader.sampler.set_epoch`, as Lightning does, or takes its `len`."""
        self.batch_sampler = None
        """Lightning expects this of whatever has a `sampler`."""

    @property
    def dataset(self) -> Dataset:
        """What the batches are of."""
        return self._dataset

    @property
    def batch_size(self) -> int:
        """Rows in a full batch, for one rank."""
        return self._batch_size

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of every batch's fields, in order."""
        return self._fields

    def __iter__(self) -> Iterator[Any]:
        """One epoch. Nothing moves until its first batch is asked for."""
        return Epoch(self._loops)

    def forever(self) -> Generator[Any, None, None]:
        """Batches from the position on, epoch after epoch, as a generator for Keras's `fit`."""
        return self._loops.forever()

    def for_keras(self) -> Any:
        """A keras.utils.PyDataset, whose epochs are exact: for validation, evaluate and predict.

        `label` is the target. The other fields are the input: one array, or a tuple, or with
        `as_dict` a dict. To train on it, give `fit` shuffle=False, which is far faster.
        """
        return _keras.py_dataset(self._loops, self.fields, len(self), self._samples_a_step)

    def __len__(self) -> int:
        """Batches in a whole epoch, which are as many on every rank."""
        if self._steps is None:
            raise TypeError("The loader of a stream has no len(). Open it indexed, or cache() it.")
        return self._steps

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        steps = "batches" if self._steps is None else f"{self._steps} batches"
        return (
            f"<stoker.Loader: {steps} of {self.batch_size} ({', '.join(self.fields)}); {self.plan}>"
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("A Loader cannot be pickled. Make another, and give it the state_dict().")

    @property
    def position(self) -> Position:
        """Where the next batch starts. After an epoch's last batch that is the next epoch."""
        return Position(*self._core.position())

    def seek(self, epoch: int, sample: int = 0) -> None:
        """Goes to a position, at once; only a stream is read up to there."""
        self._loops.seek(epoch, sample)

    def set_epoch(self, epoch: int) -> None:
        """Makes the next loop that epoch, or the rest of it if a state was loaded within it."""
        self._loops.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        """What has been delivered. Under "state" is the line of text that C++ saves and loads."""
        return {"state": self._core.save_state()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Goes on from a saved state. Batch size, ranks, threads and device may have changed.

        It is a DataError if the state is of other data, or of another seed or order.
        """
        if not isinstance(state, Mapping) or "state" not in state:
            raise DataError("This is not from a stoker.Loader's state_dict(). Give one that is.")
        self._core.load_state(state=state["state"])
        self._loops.was_placed = True

    def last_rows(self) -> NDArray[np.int64]:
        """Which rows of the data set the latest batch has. Any further ones in it are padding."""
        rows = self._core.last_rows()
        if rows is None:
            raise OptionError("There is no latest batch. Call last_rows() inside the loop.")
        return np.frombuffer(rows, np.int64)

    @property
    def bad_rows(self) -> list[RowError]:
        """Those that were replaced in the batches delivered so far."""
        return self._core.bad_rows()

    @property
    def plan(self) -> Plan:
        """What the loader decided, and the memory that it holds now."""
        return Plan(*self._core.plan())

    @property
    def stats(self) -> Stats:
        """How long the loop has waited for data, and what would help."""
        stats = Stats(*self._core.stats())
        if stats.bottleneck != "reading" or not self.dataset._runs_python:
            return stats
        advice = "Python code holds the GIL; use transforms, or cache() what is not random"
        return replace(stats, advice=advice, _words=str(stats).replace(stats.advice, advice))


def warn_of_unit_means(data: Dataset, transforms: list[Transform]) -> None:
    """torchvision's well-known means are for pixels that have been scaled to [0, 1]."""
    in_bytes = {
        field.name for field in data.schema if field.dtype == "uint8" and len(field.shape) == 3
    }
    for transform in transforms:
        mean = np.ravel(() if transform.mean is None else transform.mean)
        if transform.field in in_bytes and mean.size == 3 and all((mean > 0) & (mean < 1)):
            warnings.warn(
                f"mean= is {mean.tolist()}, but pixels go from 0 to 255 here. For torchvision's "
                "Normalize(m, s), give mean=255 * m and scale=1 / (255 * s).",
                DoubtWarning,
                stacklevel=3,
            )


def delivered_bools(data: Dataset, transforms: list[Transform]) -> set[str]:
    stored = bools_among(data.schema)
    return stored - {transform.field for transform in transforms} | {
        transform.output or transform.field
        for transform in transforms
        if transform.field in stored
        and not transform.one_hot
        and all(option is None for option in (transform.dtype, transform.mean, transform.scale))
    }
