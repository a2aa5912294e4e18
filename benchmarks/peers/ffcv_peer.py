"""FFCV as a contestant. It reads only its own format, and converting to that is not timed."""

from pathlib import Path
from typing import Any

import numpy as np
from picture_peers import Batches, trains
from workloads import DEVIATION, MEAN, PAD, SHORT_SIDE, SIDE, Workload, arrays_in


def convert(work: Workload, path: Path, output: Path) -> None:
    from ffcv.fields import IntField, RGBImageField, rgb_image
    from ffcv.writer import DatasetWriter
    from PIL import Image

    class Files:
        """FFCV would encode each anew. It gets the files, so that all decode the same bytes."""

        files = sorted(path.glob("*/*"))

        def __len__(self) -> int:
            return len(self.files)

        def __getitem__(self, row: int) -> tuple[Any, int]:
            file = self.files[row]
            rgb_image.encode_jpeg = lambda *_: np.fromfile(file, np.uint8)
            return Image.open(file), int(file.parent.name)

    data, labels = arrays_in(path, work)
    samples = Files() if data is None else list(zip(np.moveaxis(data, 1, -1), labels, strict=True))
    fields = {"data": RGBImageField("jpg" if data is None else "raw"), "label": IntField()}
    DatasetWriter(str(output), fields, num_workers=1).from_indexed_dataset(samples)


def ffcv_batches(work: Workload, path: Path) -> Batches:
    """Its batches are channels-last in memory, which spares it the transposing that others do."""
    from ffcv import transforms
    from ffcv.fields import decoders
    from ffcv.loader import Loader, OrderOption

    converted = path.with_suffix(".beton")
    if not converted.exists():  # in the run that checks the data
        convert(work, path, converted)
    if work.name == "augment":
        steps = [decoders.SimpleRGBImageDecoder(), transforms.RandomTranslate(PAD)]
    elif trains(work):
        steps = [decoders.RandomResizedCropRGBImageDecoder((SIDE, SIDE))]
    else:
        steps = [decoders.CenterCropRGBImageDecoder((SIDE, SIDE), SIDE / SHORT_SIDE)]
    if work.name != "jpeg-val":
        steps.append(transforms.RandomHorizontalFlip())
    steps.append(transforms.NormalizeImage(np.array(MEAN), np.array(DEVIATION), np.float32))
    loader = Loader(
        str(converted),
        work.batch_size,
        num_workers=2,
        order=OrderOption.RANDOM,
        drop_last=False,
        pipelines={"data": steps, "label": [decoders.IntDecoder()]},
    )
    while True:
        for data, labels in loader:
            yield np.moveaxis(data, -1, 1), labels
