"""NumPy's array goes in through DLPack, and NumPy reads the batch that comes out."""

import ctypes

import numpy as np
import pytest
from support import BIN

POINTER, NAME = ctypes.c_void_p, ctypes.c_char_p
USED = b"used_dltensor"


def function(library, name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, library))


pointer_in = function(ctypes.pythonapi, "PyCapsule_GetPointer", POINTER, ctypes.py_object, NAME)
rename = function(ctypes.pythonapi, "PyCapsule_SetName", ctypes.c_int, ctypes.py_object, NAME)
wrap = function(ctypes.pythonapi, "PyCapsule_New", ctypes.py_object, POINTER, NAME, POINTER)
bridge = ctypes.PyDLL(str(BIN / "libdlpack_bridge.so"))
scaled_batch = function(bridge, "scaled_batch", POINTER, POINTER, ctypes.c_int, ctypes.c_double)


class Doubled:
    def __init__(self, array, rows):
        capsule = array.__dlpack__()
        self.tensor = scaled_batch(pointer_in(capsule, b"dltensor"), rows, 2)
        rename(capsule, USED)

    def __dlpack__(self, **_):
        return wrap(self.tensor, b"dltensor", None)

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize("kind", "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())
def test_numpy_reads_the_export(kind):
    packed = np.arange(60, dtype=kind).reshape(5, 3, 4)
    for array in packed, packed.T, packed[::-1, :, ::2]:
        batch = np.from_dlpack(Doubled(array, 3))
        assert batch.dtype == array.dtype
        np.testing.assert_array_equal(batch, 2 * array[:3])
