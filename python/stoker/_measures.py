"""What takes one pass over a data set to work out."""

import numpy as np
from numpy.typing import NDArray

from stoker._dataset import Dataset, cores_of
from stoker._options import Layout, Transform
from stoker._progress import Progress, reporting


def balanced_weights(data: Dataset, *, progress: Progress = True) -> NDArray[np.float64]:
    """For a loader's `weights`: with these, every label is drawn equally often."""
    with reporting("counting labels", progress) as report:
        return np.frombuffer(cores_of([data])[0].balanced_weights(progress=report))


def standardize(
    data: Dataset, *, stored_layout: Layout | None = None, progress: Progress = True
) -> Transform:
    """The transform that gives each column or channel of `data` mean 0 and deviation 1.

    Add to it with `dataclasses.replace`.
    """
    with reporting("measuring", progress) as report:
        found = cores_of([data])[0].standardize(stored_layout=stored_layout, progress=report)
    mean, scale = (tuple(np.frombuffer(values).tolist()) for values in found)
    return Transform(mean=mean, scale=scale, stored_layout=stored_layout)
