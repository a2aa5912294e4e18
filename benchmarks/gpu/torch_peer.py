"""Times PyTorch on MNIST-sized batches of 100, beside the figure that gpu_ceilings printed.

usage: torch_peer.py CEILINGS_OUTPUT [DEVICE]
"""

import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

ROWS, BATCH = 60_000, 100


def samples_per_second(epoch: Callable[[], None], device: torch.device) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        epoch()
        if device.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return ROWS / statistics.median(times[1:])


def main() -> None:
    found = re.search(r"resident MNIST.* (\d+) samples/s", Path(sys.argv[1]).read_text())
    if not found:
        sys.exit(f"{sys.argv[1]} is not the output of gpu_ceilings")
    device = torch.device(sys.argv[2] if len(sys.argv) > 2 else "cuda")
    pixels = torch.randint(256, (ROWS, 1, 28, 28), dtype=torch.uint8)
    labels = torch.randint(10, (ROWS,))
    resident_pixels, resident_labels = pixels.to(device), labels.to(device)
    loader = torch.utils.data.DataLoader(
        torch.utils.data.TensorDataset(pixels, labels), BATCH, shuffle=True, pin_memory=True
    )

    def index() -> None:
        for rows in torch.randperm(ROWS, device=device).split(BATCH):
            _ = resident_pixels[rows] * (1 / 256), resident_labels[rows]

    def load() -> None:
        for x, y in loader:
            _ = x.to(device, non_blocking=True) * (1 / 256), y.to(device, non_blocking=True)

    for name, epoch, goal in ("indexing a tensor", index, 5), ("DataLoader", load, 100):
        rate = samples_per_second(epoch, device)
        ratio = int(found[1]) / rate
        print(f"PyTorch {name}: {rate:.0f} samples/s; Stoker is {ratio:.1f}x (goal: {goal}x)")


if __name__ == "__main__":
    main()
