"""The Python contestants for folders of JPEGs. Each has two threads or worker processes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from workloads import DEVIATION, MEAN, SHORT_SIDE, SIDE, Workload

Batches = Iterator[tuple[Any, Any]]
AREA, RATIO = (0.08, 1.0), (3 / 4, 4 / 3)


def trains(work: Workload) -> bool:
    return work.name == "jpeg-train"


def torchvision_folder(work: Workload, path: str) -> Batches:
    import torch
    from torchvision import datasets, io
    from torchvision.transforms import v2

    torch.set_num_threads(1)
    cut = [v2.Resize(SHORT_SIDE), v2.CenterCrop(SIDE)]
    if trains(work):
        cut = [v2.RandomResizedCrop(SIDE), v2.RandomHorizontalFlip()]
    normalise = [v2.ToDtype(torch.float32), v2.Normalize(MEAN, DEVIATION, inplace=True)]
    folder = datasets.ImageFolder(path, v2.Compose(cut + normalise), loader=io.decode_image)
    loader = torch.utils.data.DataLoader(
        folder, work.batch_size, shuffle=True, num_workers=2, persistent_workers=True
    )
    while True:
        yield from loader


def dali_folder(work: Workload, path: str) -> Batches:
    from nvidia.dali import Pipeline, fn

    pipeline = Pipeline(work.batch_size, num_threads=2, device_id=None)
    with pipeline:
        files, labels = fn.readers.file(file_root=path, shuffle_after_epoch=True)
        if trains(work):
            part = fn.decoders.image_random_crop(files, random_area=AREA, random_aspect_ratio=RATIO)
            data, flip = fn.resize(part, size=(SIDE, SIDE)), fn.random.coin_flip()
        else:
            data, flip = fn.resize(fn.decoders.image(files), resize_shorter=SHORT_SIDE), 0
        data = fn.crop_mirror_normalize(
            data, crop=(SIDE, SIDE), mirror=flip, mean=MEAN, std=DEVIATION
        )
        pipeline.set_outputs(data, labels)
    pipeline.build()
    while True:
        yield tuple(output.as_tensor() for output in pipeline.run())


def mlx_folder(work: Workload, path: str) -> Batches:
    """It cannot normalise or move the channels, so NumPy does."""
    import mlx.data

    files = [
        {"image": bytes(file), "label": int(file.parent.name)} for file in Path(path).glob("*/*")
    ]
    mean, deviation = np.array([MEAN, DEVIATION], np.float32)[..., None, None]
    scale = 1 / deviation
    while True:
        data = mlx.data.buffer_from_vector(files).shuffle().load_image("image")
        if trains(work):
            data = data.image_random_area_crop("image", AREA, RATIO)
            data = data.image_resize("image", SIDE, SIDE).image_random_h_flip("image", 0.5)
        else:
            data = data.image_resize_smallest_side("image", SHORT_SIDE)
            data = data.image_center_crop("image", SIDE, SIDE)
        for batch in data.batch(work.batch_size).ordered_prefetch(4, 2):
            floats = np.empty((work.batch_size, *work.shape), np.float32)
            for number, planes in enumerate(batch["image"].transpose(0, 3, 1, 2)):
                floats[number] = planes
                floats[number] -= mean
                floats[number] *= scale
            yield floats, batch["label"]
