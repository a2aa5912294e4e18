"""Consumers of DLPack that queue work on CUDA streams, as frameworks do, and never wait."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint8, c_void_p
from types import SimpleNamespace

import numpy as np

import stoker

PROCESS = ctypes.CDLL(None)  # has a simulator's CUDA, which comes before the module's
CUDA = PROCESS if hasattr(PROCESS, "cudaMalloc") else ctypes.CDLL(stoker._core.__file__)
USED = b"used_dltensor"


def cuda(function, *arguments):
    assert getattr(CUDA, function)(*arguments) == 0, function


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


pointer_in = python_function("PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
rename = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, c_char_p)


class Managed(ctypes.Structure):
    _fields_ = (
        *(("data", c_void_p), ("device_type", c_int32), ("device_id", c_int32), ("ndim", c_int32)),
        *(("code", c_uint8), ("bits", c_uint8), ("lanes", ctypes.c_uint16)),
        *(("shape", POINTER(c_int64)), ("strides", c_void_p), ("offset", c_int64)),
        *(("context", c_void_p), ("deleter", ctypes.CFUNCTYPE(None, c_void_p))),  # without the GIL
    )


class Array:
    """Takes a capsule over."""

    def __init__(self, capsule):
        self.address = pointer_in(capsule, b"dltensor")
        rename(capsule, USED)
        self.managed = Managed.from_address(self.address)

    def __del__(self):
        self.managed.deleter(self.address)


class Stream:
    def __init__(self, own=True):
        self.handle, self.memory = c_void_p(), []
        if own:
            cuda("cudaStreamCreateWithFlags", ctypes.byref(self.handle), 1)
        self.cuda_stream = self.handle.value or 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        for memory in self.memory:
            cuda("cudaFree", memory)
        if self.cuda_stream:
            cuda("cudaStreamDestroy", self.handle)

    def wait(self):
        cuda("cudaStreamSynchronize", self.handle)

    def copy(self, array):
        """Queues a copy, and returns a function that waits for it and gives its values."""
        tensor, memory = array.managed, c_void_p()
        assert tensor.device_type == 2
        host = np.empty(tensor.shape[: tensor.ndim], f"{'iuf'[tensor.code]}{tensor.bits // 8}")
        size = c_size_t(host.nbytes)
        cuda("cudaMalloc", ctypes.byref(memory), size)
        self.memory.append(memory)
        cuda("cudaMemcpyAsync", memory, c_void_p(tensor.data), size, 3, self.handle)

        def values():
            cuda("cudaMemcpyAsync", c_void_p(host.ctypes.data), memory, size, 2, self.handle)
            self.wait()
            return host

        return values


def torch_on(stream):
    def current_stream(device):
        assert device == 0
        return stream

    return SimpleNamespace(
        from_dlpack=Array,
        cuda=SimpleNamespace(
            is_available=lambda: True, current_device=int, current_stream=current_stream
        ),
    )


def jax_on(stream, for_events):
    """It names one stream, and computes on another that waits for it."""
    done = SimpleNamespace(is_ready=bool, block_until_ready=stream.wait)

    def from_dlpack(tensor):
        array, event = Array(tensor.__dlpack__(stream=for_events.cuda_stream)), c_void_p()
        cuda("cudaEventCreate", ctypes.byref(event))
        cuda("cudaEventRecord", event, for_events.handle)
        cuda("cudaStreamWaitEvent", stream.handle, event, 0)
        cuda("cudaEventDestroy", event)
        return SimpleNamespace(copy=lambda: stream.copy(array))

    return SimpleNamespace(
        jit=lambda function: function,
        default_backend=lambda: "gpu",
        numpy=SimpleNamespace(from_dlpack=from_dlpack, zeros=lambda _: done),
    )
