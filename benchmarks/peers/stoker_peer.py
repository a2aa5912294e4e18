"""Stoker from Python, as a contestant. Run alone, it shows the process's memory over ten epochs.

usage: stoker_peer.py WORKLOAD PATH
"""

import re
import sys
from pathlib import Path
from typing import Any, Literal

from workloads import DEVIATION, MEAN, SIDE, WORKLOADS, PurePython, Workload, arrays_in


def stoker_loader(
    work: Workload, path: str, data: Any, labels: Any, framework: Literal["numpy", "torch"]
) -> Any:
    import stoker

    if work.name == "python-code":
        samples = PurePython(data, labels)
        return stoker.Loader(samples, work.batch_size, threads=1, framework=framework)
    transforms = {
        "memory": stoker.Transform(scale=1 / 256),
        "tabular": stoker.Transform(),
        "jpeg-train": stoker.Transform(
            mean=MEAN,
            scale=[1 / deviation for deviation in DEVIATION],
            resize=stoker.Resize(SIDE, SIDE, random=True),
            flip=True,
        ),
    }
    source = stoker.open(path) if data is None else stoker.from_arrays(data=data, label=labels)
    return stoker.Loader(
        source, work.batch_size, transforms=transforms[work.name], framework=framework
    )


def main(work: Workload, path: Path) -> None:
    loader = stoker_loader(work, str(path), *arrays_in(path, work), "torch")
    for epoch in range(10):
        for _ in loader:
            pass
        resident = re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        print(f"after epoch {epoch}: {int(resident) / 1024:.1f} MiB")


if __name__ == "__main__":
    main(WORKLOADS[sys.argv[1]], Path(sys.argv[2]))
