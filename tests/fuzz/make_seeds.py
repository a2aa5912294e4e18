"""Writes small valid inputs for each fuzz target to FOLDER/<target>/."""

import gzip
import io
import struct
import sys
import zipfile
from pathlib import Path


def npy(descr: str, shape: str, size: int, fortran: bool = False) -> bytes:
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + bytes(size)


def npz(method: int, zip64: bool) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, array in ("x", npy("<f4", "(2, 3)", 24)), ("y", npy("|u1", "(2,)", 2)):
            with archive.open(f"{name}.npy", "w", force_zip64=zip64) as member:
                member.write(array)
    return buffer.getvalue()


def seeds() -> dict[str, list[bytes]]:
    idx = b"\0\0\x0b\2" + struct.pack(">II", 2, 3) + bytes(12)
    tensor = b"\x0a\x0a\x08\x02\x10\x02\x22\x04\x81\x01\x82\x01"
    tables = [
        b"a,b,label\n1,2.5,0\n-3,4e-02,1\n",
        b'Title\r\n\r\n;"x";y\r\n0;1,5;"a\nb"\r\n1;NA;c\r\n',
        b"# x y\n 1.000000000000000000e+00\t2\n 3  4\n",
        (b"0,17,255," * 30 + b"1\n") * 2,
        "a|b\n1|2\n".encode("utf-16"),
        "a,b\n1,é\n".encode("utf-32"),
        "a,b\n1,é\n".encode("latin-1"),
        gzip.compress(b"1,2\n3,4\n"),
    ]
    return {
        "cifar": [bytes(3073), b"\1\x63" + bytes(3072), gzip.compress(bytes(3073 * 3))],
        "idx": [idx, gzip.compress(idx)],
        "npy": [npy("<f4", "(2, 3)", 24), npy(">i2", "(2L, 2L, 2L)", 16, fortran=True)],
        "npz": [npz(zipfile.ZIP_STORED, zip64=True), npz(zipfile.ZIP_DEFLATED, zip64=False)],
        "records": [
            2 * b"\x08\1\x10\1\x18\2\x22\2ab\x28\7",
            2 * (b"\x08\2\x10\1\x18\1\x28\7\x32\x08" + bytes(8)),
            4 * tensor,
            b"M\x08\1\x10\1\x18\1\x20\2\x2a\x08" + bytes(8),
        ],
        "state": [
            b"stoker-state 1 rows=100 schema=a3a13f1613fcd705 seed=0 order=shuffle"
            b" epoch=2 sample=3 check="
        ],
        "text": [bytes([choice]) + table for table in tables for choice in (0, 10, 12, 14, 59)],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, contents in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(contents)
