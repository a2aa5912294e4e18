"""NumPy's array goes in through DLPack, and NumPy reads the batch that comes out."""

import ctypes

import numpy as np
import pytest
from support import BIN

POINTER, NAME = ctypes.c_void_p, ctypes.c_char_p
USED = b"used_dltensor", b"used_dltensor_versioned"


def function(library, name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, library))


pointer_in = function(ctypes.pythonapi, "PyCapsule_GetPointer", POINTER, ctypes.py_object, NAME)
rename = function(ctypes.pythonapi, "PyCapsule_SetName", ctypes.c_int, ctypes.py_object, NAME)
wrap = function(ctypes.pythonapi, "PyCapsule_New", ctypes.py_object, POINTER, NAME, POINTER)
bridge = ctypes.PyDLL(str(BIN / "libdlpack_bridge.so"))


class Doubled:
    def __init__(self, array, rows, versioned=False):
        self.name = b"dltensor_versioned" if versioned else b"dltensor"
        symbol = "scaled_versioned_batch" if versioned else "scaled_batch"
        scaled_batch = function(bridge, symbol, POINTER, POINTER, ctypes.c_int, ctypes.c_double)
        capsule = array.__dlpack__(max_version=(1, 0)) if versioned else array.__dlpack__()
        self.tensor = scaled_batch(pointer_in(capsule, self.name), rows, 2)
        rename(capsule, USED[versioned])

    def __dlpack__(self, **_):
        return wrap(self.tensor, self.name, None)

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize("kind", "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())
def test_numpy_reads_the_export(kind):
    packed = np.arange(60, dtype=kind).reshape(5, 3, 4)
    for array in packed, packed.T, packed[::-1, :, ::2]:
        batch = np.from_dlpack(Doubled(array, 3))
        assert batch.dtype == array.dtype
        np.testing.assert_array_equal(batch, 2 * array[:3])


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="needs DLPack 1")
def test_numpy_reads_the_versioned_export_as_read_only():
    array = np.arange(60, dtype="f4").reshape(5, 12).T
    array.flags.writeable = False
    batch = np.from_dlpack(Doubled(array, 3, versioned=True))
    assert not batch.flags.writeable
    np.testing.assert_array_equal(batch, 2 * array[:3])
