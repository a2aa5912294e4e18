"""Runs the command, and speaks LMDB and protobuf through their own libraries."""

import os
import subprocess
from pathlib import Path

import lmdb
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

BIN = Path(os.environ["STOKER_BIN"])
ROOT = Path(__file__).parents[2]


def stoker(*arguments, status=0, **options):
    done = subprocess.run(
        [BIN / "stoker", *map(str, arguments)], capture_output=True, check=False, **options
    )
    assert status in (done.returncode, None), done.stderr
    return done


def complaint(*arguments, status=1, **options):
    return stoker(*arguments, status=status, **options).stderr.decode()


def cat(*arguments, **options):
    lines = stoker("cat", *arguments, **options).stdout.decode().splitlines()
    return np.array([[float(cell) for cell in line.split(",")] for line in lines])


def table(features, labels):
    return np.column_stack([features.reshape(len(features), -1), labels])


def _datum_class():
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="datum.proto")
    message = file.message_type.add(name="Datum")
    kinds = {
        "channels": field.TYPE_INT32,
        "height": field.TYPE_INT32,
        "width": field.TYPE_INT32,
        "data": field.TYPE_BYTES,
        "label": field.TYPE_INT32,
        "float_data": field.TYPE_FLOAT,
        "encoded": field.TYPE_BOOL,
    }
    for number, (name, kind) in enumerate(kinds.items(), 1):
        label = field.LABEL_REPEATED if name == "float_data" else field.LABEL_OPTIONAL
        message.field.add(name=name, number=number, type=kind, label=label)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    descriptor = pool.FindMessageTypeByName("Datum")
    if hasattr(message_factory, "GetMessageClass"):
        return message_factory.GetMessageClass(descriptor)
    return message_factory.MessageFactory(pool).GetPrototype(descriptor)


Datum = _datum_class()


def write_records(path, records):
    with lmdb.open(str(path), map_size=1 << 28) as database, database.begin(write=True) as txn:
        for key, value in records.items():
            txn.put(key, value)
    return path


def write_datums(path, datums):
    return write_records(path, {b"%08d" % n: d.SerializeToString() for n, d in enumerate(datums)})


def read_datums(path):
    with lmdb.open(str(path), readonly=True, lock=False) as database, database.begin() as txn:
        return [Datum.FromString(value) for _, value in txn.cursor()]
