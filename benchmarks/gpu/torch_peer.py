"""Times PyTorch on resident tensors, beside the figures that `gpu_ceilings resident` printed.

usage: torch_peer.py CEILINGS_OUTPUT [DEVICE]
"""

import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

Epoch = Callable[[], None]
Prepare = Callable[[torch.Tensor], torch.Tensor]


def samples_per_second(epoch: Epoch, rows: int, device: torch.device) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        epoch()
        if device.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return rows / statistics.median(times[1:])


def indexing(data: torch.Tensor, prepare: Prepare, batch: int, device: torch.device) -> Epoch:
    data = data.to(device)
    labels = torch.randint(10, (len(data),), device=device)

    def epoch() -> None:
        for rows in torch.randperm(len(data), device=device).split(batch):
            _ = prepare(data[rows]), labels[rows]

    return epoch


def data_loader(data: torch.Tensor, prepare: Prepare, batch: int, device: torch.device) -> Epoch:
    samples = torch.utils.data.TensorDataset(data, torch.randint(10, (len(data),)))
    loader = torch.utils.data.DataLoader(samples, batch, shuffle=True, pin_memory=True)

    def epoch() -> None:
        for x, y in loader:
            _ = prepare(x.to(device, non_blocking=True)), y.to(device, non_blocking=True)

    return epoch


def augmentation(device: torch.device) -> Prepare:
    """Pads by 4, and crops and flips each picture on its own, in one gather."""
    mean = torch.tensor([125.0, 123, 114], device=device).view(3, 1, 1)
    scale = torch.tensor([0.016, 0.016, 0.015], device=device).view(3, 1, 1)
    line = torch.arange(32, device=device)
    channels = torch.arange(3, device=device).view(3, 1, 1)

    def augment(pictures: torch.Tensor) -> torch.Tensor:
        count = len(pictures)
        top, left = torch.randint(9, (2, count, 1, 1, 1), device=device)
        flipped = torch.rand(count, 1, 1, 1, device=device) < 0.5
        columns = left + torch.where(flipped, 31 - line, line)
        each = torch.arange(count, device=device).view(-1, 1, 1, 1)
        padded = torch.nn.functional.pad(pictures, (4, 4, 4, 4))
        return (padded[each, channels, top + line.view(-1, 1), columns] - mean) * scale

    return augment


def main() -> None:
    lines = re.findall(
        r"resident (\w+), batch (\d+): (\d+) samples/s", Path(sys.argv[1]).read_text()
    )
    ours = {name: (int(batch), int(rate)) for name, batch, rate in lines}
    if not ours.keys() >= {"mnist", "cifar", "tabular"}:
        sys.exit(f"{sys.argv[1]} lacks the figures of `gpu_ceilings resident`")
    device = torch.device(sys.argv[2] if len(sys.argv) > 2 else "cuda")
    digits = torch.randint(256, (60_000, 1, 28, 28), dtype=torch.uint8)
    pictures = torch.randint(256, (50_000, 3, 32, 32), dtype=torch.uint8)
    columns = torch.full((39,), 0.5, device=device)

    for name, way, data, prepare, goal in (
        ("mnist", indexing, digits, lambda x: x * (1 / 256), 5),
        ("cifar", indexing, pictures, augmentation(device), 5),
        ("tabular", indexing, torch.rand(1_000_000, 39), lambda x: (x - columns) * columns, 5),
        ("mnist", data_loader, digits, lambda x: x * (1 / 256), 100),
    ):
        batch, our_rate = ours[name]
        rate = samples_per_second(way(data, prepare, batch, device), len(data), device)
        print(
            f"resident {name}, batch {batch}: {our_rate} samples/s,",
            f"{our_rate / rate:.1f}x PyTorch's {way.__name__} (goal: {goal}x)",
        )


if __name__ == "__main__":
    main()
