"""The digests here were taken from release 5addd30. Never change one."""

import base64
import hashlib
import io

import numpy as np
import pytest
from PIL import Image
from support import Datum, cat, write_datums

# 18 by 22, with subsampled colour. Spelled out, since encoders differ.
JPEG = base64.b64decode(
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDABQODxIPDRQSEBIXFRQYHjIhHhwcHj0sLiQySUBMS0dARkVQWnNiUFVtVkVG"
    "ZIhlbXd7gYKBTmCNl4x9lnN+gXz/2wBDARUXFx4aHjshITt8U0ZTfHx8fHx8fHx8fHx8fHx8fHx8fHx8fHx8fHx8fHx8"
    "fHx8fHx8fHx8fHx8fHx8fHx8fHz/wAARCAASABYDASIAAhEBAxEB/8QAGAABAQEBAQAAAAAAAAAAAAAAAAQBBQP/xAAn"
    "EAABAwIFAgcAAAAAAAAAAAABAAIRAwQSEyFBcQUyQlGBkaHR8f/EABgBAAMBAQAAAAAAAAAAAAAAAAEDBAAG/8QAIhEA"
    "AQMDAwUAAAAAAAAAAAAAAQACAwQzcQUREiExQYGh/9oADAMBAAIRAxEAPwDbO1JgNEBbWvO6hacGsD7x9/qmq3L7sZYG"
    "XQmQ3d3Kqt6GBhdENA9VpGBp51B3PgI01OGDnIvDAy1pjEAXHwzt5oqMputWu9rATAL3QOEREsh7MH1Ik1GZziYz0wpL"
    "ESQTquxU0t2xu4T8oikN32q6mw7C4PUTPUqwOoaGgTtoERF00NtuEmntNwv/2Q=="
)


def png(height, width, channels):
    y, x, c = np.mgrid[:height, :width, :channels]
    file = io.BytesIO()
    Image.fromarray((x * x + 7 * y * (c + 1) + 80 * c).astype(np.uint8).squeeze()).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("flags", "digest"),
    [
        ("--shape 3x8x11", "76ee3f2e26558665"),
        ("--shape 3x40x45", "17a22b0c67d06d73"),
        ("--shape 3x9x50 --bgr", "6106c87b11293d1d"),
        ("--shape 1x30x7", "c8019fb6c391144e"),
    ],
)
def test_resized_lmdb_pictures_never_change(tmp_path, flags, digest):
    files = JPEG, png(24, 32, 3), png(37, 9, 3), png(13, 17, 1)
    path = write_datums(tmp_path, [Datum(data=file, encoded=True, label=7) for file in files])
    values = cat(path, *flags.split()).astype(np.uint8)
    assert hashlib.sha256(values.tobytes()).hexdigest()[:16] == digest
