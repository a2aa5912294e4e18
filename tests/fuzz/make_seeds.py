"""Writes small valid inputs for each fuzz target to FOLDER/<target>/."""

import base64
import gzip
import io
import struct
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

# Gradients as a JPEG with an orientation, a progressive JPEG, and lossy and lossless WebP.
ENCODED = (
    "|JeWF01!$>Nk#wx0RR9200961|KR{0MR;ju002ozDgX!o000315&;7M0RR911^@s6|JwjV0HAJojCf?AjDn1`s-V8`|N"
    "rpZ-0=VZ|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|Nq+nLjkI^wD8jK|NsC0|NsC0|NsC0|NsC"
    "0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|NsBM01*fP5&$Cu0U`hb5di}c0sq7R7XSeP0RaF20"
    "000000000000020R#WU02~kj0RaF31poj500000000000TBW*GErfH|HJ?m0RaI400000000000000000IC5|HJ?r5di"
    "@J0s{d60000000000000335fULWf&bb73<CiG0ucid06zejxR|&?C!O1#6}dIf-Df+yJY#l2A?b3fiUoY4&V9d8dH~{c"
    "%k%)*zyH|",
    "|JeWF01!$>Nk#wx0RR9200961|JwjV0HAJojCf?AjDn1`s-V8`|NrpZ-0=VZ|NsC0|NsC0|NsC0|NsC0|NsC0|NsC0|N"
    "sC0|NsC0|NsC0|NsC0|Np`O3kU!b03!hb5di<h02TlN0RaF200000000000000100RHo00;pA000016fIdah5y6=6c7O"
    "b000000000000000001!m+5iXv0RRC70)PL+02B}b0000000000000000000m|Jncu0RaF8KLUUM!~ho%00RL4000000"
    "0000000000T3`T|Jncu0RaF3KOtr(AOG3_2mt{A000n7N&mzE8xQ~k0RRI50000000000000015fCv^VX^<(00;pA00B"
    "P`LdULjRD>eMPhKqh4~+lW",
    "Qb|TeG5`PoS4BclR!}$~CIA2ckO2Ul0V)Il0{{%b&Lyw{bO6B@H~`5YNH7`dwj~GFw6zWZ000",
    "Qb|TedH?_bS4BclR!}%hZU6uPF9U!85MQ7q01%|{{|%i^(g|eWqBN2eNmHmle@P^yfy3drN2-ZrtNHaWb3y}3@GpWc2~"
    "ZW;29@D@(?bFOI!SIKVy+PwJ2IhrwGbo$VV~4`t>HO;{-3_R1%hnbsL~XsaEmKk;Sv3hGaC",
)
PGM = b"P5 2 1 255\nab"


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


def png(depth: int, colour: int, channels: int, interlaced: bool) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">II5B", 9, 3, depth, colour, 0, 0, interlaced)
    pixels = b"IDAT" + zlib.compress(bytes(6 * (1 + 9 * channels * 2)))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"PLTE123456", pixels, b"IEND"]))


def bmp(bits: int) -> bytes:
    header = struct.pack("<2s8xIIiiHH24x", b"BM", 62, 40, 3, -2, 1, bits)
    return header + bytes(range(32))


def tar(kind: int) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=kind) as archive:
        for name, contents in ("a.cls", b"7"), ("a.pgm", PGM), (100 * "é" + ".pgm", PGM):
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return buffer.getvalue()[:5120]


def pictures() -> list[bytes]:
    return [
        *map(base64.b85decode, ENCODED),
        png(4, 3, 1, interlaced=True),
        png(16, 6, 4, interlaced=False),
        *map(bmp, (1, 8, 24, 32)),
        *(PGM, b"P6 1 1 999\n\1a\2b\3c", b"P4 9 1\nab", b"P2 #\n2 1 9 3 4"),
    ]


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
        "hdf5_list": [
            b'a.h5\r\n# b.h5\n\n "/c d.hdf5"\t\r\xef\xbb\xbfe',
            "a.h5\n猫.he5\n".encode("utf-16"),
            gzip.compress(b"a.h5\n", mtime=0),
            *(bytes(user_block) + b"\x89HDF\r\n\x1a\n" for user_block in (0, 512, 2048)),
        ],
        "idx": [idx, gzip.compress(idx)],
        "list": [b'0a b.jpg 7\r\n#\n"c.png",-1', b"1a.jpg\tbig dog\n", b"2a.jpg\nb.jpg"],
        "lmdb": [bytes([choice]) + lmdb(header) for header in (16, 24) for choice in range(4)],
        "npy": [npy("<f4", "(2, 3)", 24), npy(">i2", "(2L, 2L, 2L)", 16, fortran=True)],
        "npz": [npz(zipfile.ZIP_STORED, zip64=True), npz(zipfile.ZIP_DEFLATED, zip64=False)],
        "picture": [start + file for file in pictures() for start in (b"\0\x77", b"\x26\0")],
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
        "tar": [tar(tarfile.PAX_FORMAT), tar(tarfile.GNU_FORMAT), b"{a,b}-{08..10}.tar"],
        "text": [
            bytes([choice]) + table for table in tables for choice in (0, 10, 12, 14, 59, 106)
        ],
        "arrow_arrays": [
            bytes([choice, columns, kind, 0])
            for choice in (15, 26, 47, 143)
            for columns in (0, 1)
            for kind in range(20)
        ],
        "table_metadata": [
            b'{"index_columns": ["label", {"kind": "range"}], "attributes": {"a": NaN}}',
            b'{"info": {"features": {"image": {"_type": "Image"}, '
            b'"label": {"_type": "ClassLabel", "names": ["a", "b"]}}}}',
            b'{"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}',
        ],
        "vocabularies": [b'[["x", "\\u00e9"], [1, "2"]]', gzip.compress(b"[[], []]", mtime=0)],
        "tokens": [
            struct.pack("<3i1012x3H", 20240520, 1, 3, 7, 8, 9),
            struct.pack("<3i1012xI", 20240801, 7, 1, 7),
            struct.pack(
                "<B5H9sQBQQ2i2q2q", 10, *range(5), b"MMIDIDX", 1, 8, 2, 2, 4, 1, 0, 8, 0, 2
            ),
        ],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, contents in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(contents)
