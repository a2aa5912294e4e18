"""Trains LeNet in PyTorch, on a GPU if there is one, and on many ranks under torchrun.

    python lenet_torch.py data/mnist --least-accuracy 0.97
    torchrun --nproc-per-node 2 lenet_torch.py data/mnist --checkpoint lenet.pt

With a checkpoint, a run that is killed goes on from the batch after the last one saved.
"""

import argparse
import sys
from pathlib import Path

import torch
from torch import nn

import stoker


def open_digits(folder: Path, part: str) -> stoker.Dataset:
    return stoker.open_idx(
        next(folder.glob(f"{part}-images*")), next(folder.glob(f"{part}-labels*"))
    )


def lenet() -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.MaxPool2d(2), nn.Conv2d(20, 50, 5), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10)),
    )


def train(
    model: nn.Module, loader: stoker.Loader, arguments: argparse.Namespace, rank: int
) -> None:
    optimizer = torch.optim.Adam(model.parameters())
    parts = {"model": model, "optimizer": optimizer, "loader": loader}
    checkpoint: Path | None = arguments.checkpoint
    if checkpoint and checkpoint.exists():
        for name, state in torch.load(checkpoint, map_location="cpu").items():
            parts[name].load_state_dict(state)
        print(f"going on from {loader.position}")
    if torch.distributed.is_initialized():
        model = nn.parallel.DistributedDataParallel(model)

    for _ in range(loader.position.epoch, arguments.epochs):
        for step, (pictures, labels) in enumerate(loader, 1):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(pictures), labels).backward()
            optimizer.step()
            if checkpoint and rank == 0 and step % 20 == 0:
                saved = {name: part.state_dict() for name, part in parts.items()}
                torch.save(saved, checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)


def accuracy_of(model: nn.Module, loader: stoker.Loader) -> float:
    with torch.no_grad():
        right = sum((model(pictures).argmax(1) == labels).sum() for pictures, labels in loader)
    return float(right) / len(loader.dataset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="with MNIST's four files")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--device", default="best")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--least-accuracy", type=float, default=0)
    arguments = parser.parse_args()

    shard = stoker.Shard.from_environment()
    scaled = stoker.Transform(scale=1 / 256)
    loader = stoker.Loader(
        open_digits(arguments.folder, "train"),
        batch_size=100,
        last_batch="drop",
        transforms=scaled,
        device=arguments.device,
        framework="torch",
        shard=shard,
    )
    device = loader.plan.device
    if device != "cpu":
        torch.cuda.set_device(device)
    if shard.world_size > 1:
        torch.distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    torch.manual_seed(0)
    model = lenet().to(device)
    train(model, loader, arguments, shard.rank)
    if shard.world_size > 1:
        torch.distributed.destroy_process_group()
    if shard.rank > 0:
        return

    test = stoker.Loader(
        open_digits(arguments.folder, "t10k"),
        batch_size=500,
        transforms=scaled,
        device=device,
        framework="torch",
        shard=stoker.Shard(),
    )
    accuracy = accuracy_of(model, test)
    print(f"{loader}\n{loader.stats}\ntest accuracy {accuracy:.2%}")
    if accuracy < arguments.least_accuracy:
        sys.exit(f"That is less than {arguments.least_accuracy:.2%}.")


if __name__ == "__main__":
    main()
