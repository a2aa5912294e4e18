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


def lmdb(header: int) -> bytes:
    """A main tree of two levels in pages of 512 bytes, with a record of every kind."""
    size, base = 512, 0 if header == 16 else header

    def page(number: int, flags: int, nodes: list[bytes], length: int = size) -> bytes:
        body, pointers = b"", b""
        for each in nodes:
            body = each + bytes(len(each) % 2) + body
            pointers += struct.pack("<H", length - len(body) - base)
        bounds = header + len(pointers) - base, length - len(body) - base
        start = struct.pack("<Q", number).ljust(header - 6, b"\0")
        return (start + struct.pack("<3H", flags, *bounds) + pointers).ljust(
            length - len(body), b"\0"
        ) + body

    def node(key: bytes, value: bytes, flags: int = 0, number: int | None = None) -> bytes:
        start = struct.pack("<IHH", len(value) if number is None else number, flags, len(key))
        return start + key + bytes(len(key) % 2 if base else 0) + value

    def tree(depth: int, records: int, root: int) -> bytes:
        return struct.pack("<6xH24xQQ", depth, records, root)

    def with_header(number: int, flags: int, body: bytes) -> bytes:
        return (page(number, flags, [])[:header] + body).ljust(size, b"\0")

    datum = b"\x08\1\x10\1\x18\2\x22\2ab\x28\7"
    meta = struct.pack("<II16xI44x", 0xBEEFC0DE, 3 if base else 1, size)
    meta += tree(2, 6, 2) + struct.pack("<QQ", 6, 1)
    reference = struct.pack("<Q", 5).ljust(24 if base else 8, b"\0")
    duplicates = page(0, 0x42, [node(datum, b""), node(datum, b"")], 80)
    return b"".join(
        [
            with_header(0, 8, meta),
            with_header(1, 8, meta),
            page(2, 1, [node(b"", b"", number=3), node(b"c", b"", number=4)]),
            page(3, 2, [node(b"a", tree(1, 1, 6), 2), node(b"b", datum)]),
            page(
                4,
                2,
                [
                    node(b"c", reference, 1, len(datum)),
                    node(b"d", duplicates, 4),
                    node(b"e", tree(1, 1, 6), 6),
                ],
            ),
            with_header(5, 4, datum),
            page(6, 2, [node(datum, datum)]),
        ]
    )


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
        "lmdb": [bytes([choice]) + lmdb(header) for header in (16, 24) for choice in range(4)],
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
            b" epoch=2 sample=3 check=",
            b"stoker-state 2 rows=100 schema=a3a13f1613fcd705 selection=all seed=0 order=shuffle"
            b" epoch=2 sample=3 check=",
        ],
        "text": [bytes([choice]) + table for table in tables for choice in (0, 10, 12, 14, 59)],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, contents in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(contents)
