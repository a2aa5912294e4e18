"""One rank's part of a job."""

import sys
import warnings
from dataclasses import dataclass

from stoker import _core
from stoker._errors import OptionError


@dataclass(frozen=True)
class Shard:
    """One rank's part of a data-parallel job. All ranks must use the same seed and options."""

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    """The rank within its node, which chooses the GPU."""

    @classmethod
    def from_environment(cls) -> "Shard":
        """From the variables of torchrun, mpirun or srun. Without any, the job has one rank."""
        return cls(*_core.shard_from_environment())


def ranks_in_job() -> int:
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return int(distributed.get_world_size())
    try:
        return Shard.from_environment().world_size
    except OptionError:
        return 1  # that is for those who ask for the environment's shard


def warn_unless_alone() -> None:
    """Lightning and Trainer shard only PyTorch's own loader, and say nothing of another."""
    if (ranks := ranks_in_job()) > 1:
        warnings.warn(
            f"This job has {ranks} ranks, and each will get the same batches. Set "
            "shard=stoker.Shard.from_environment(), or shard=stoker.Shard() if that is meant.",
            stacklevel=3,
        )
