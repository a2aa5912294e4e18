"""One rank's part of a job."""

import os
import sys
import warnings
from dataclasses import dataclass

from stoker import _core
from stoker._errors import OptionError


@dataclass(frozen=True)
class Shard:
    """One rank's part of a data-parallel job. All ranks must use the same seed and options.

    Args:
        rank: This process's number in the job, from 0.
        world_size: Ranks in the job.
        local_rank: The rank within its node, which chooses a GPU. If None, `rank` does.
    """

    rank: int = 0
    world_size: int = 1
    local_rank: int | None = None

    @classmethod
    def from_environment(cls) -> "Shard":
        """From torch.distributed, or the variables of torchrun, mpirun or srun.

        Without any of those, the job has one rank.
        """
        group = sys.modules.get("torch.distributed")
        if group and group.is_available() and group.is_initialized():
            local_rank = os.environ.get("LOCAL_RANK")
            return cls(
                group.get_rank(), group.get_world_size(), int(local_rank) if local_rank else None
            )
        return cls(*_core.shard_from_environment())


def warn_unless_alone(stacklevel: int) -> None:
    """Lightning and Trainer shard only PyTorch's own loader, and say nothing of another."""
    try:
        ranks = Shard.from_environment().world_size
    except OptionError:
        return  # that is for those who ask for the environment's shard
    if ranks > 1:
        warnings.warn(
            f"This job has {ranks} ranks, and each gets the same batches. Once the ranks have "
            "started, make the Loader with shard=stoker.Shard.from_environment(); or if this is "
            "meant, with shard=stoker.Shard().",
            stacklevel=stacklevel + 1,
        )


def warn_of_empty_batches(shard: Shard, samples: int | None, batch_size: int) -> None:
    """A loss over no rows is NaN, and DistributedSampler has taught people not to expect one."""
    others = batch_size * (shard.world_size - 1)
    if others > 0 and (samples is None or 0 < samples % (others + batch_size) <= others):
        warnings.warn(
            "Some ranks may have no rows in an epoch's last batch. Set last_batch= to 'drop' or "
            "'pad'; or to 'keep' if your loop allows for that.",
            stacklevel=3,
        )
