"""What the tests of the GPU's engine run on. The variable GPU_TESTS chooses.

host      The same kernel, compiled for this processor. It is the default.
stand-in  That too, but behind NVIDIA's Python package, as a driver that has ptxas assemble the PTX.
real      A GPU.
"""

import ctypes
import os

import numpy as np

from bench.engines.gpu.device import Device, Program
from bench.kernel.gpu.launches import Launch
from bench.kernel.jit import native

KIND = os.environ.get("GPU_TESTS", "host")
_Kernel = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * len(Launch._fields))
_ADDRESSES = range(2**32 + 1, 2**48)


class HostDevice:
    name = "a CPU"

    def __init__(self):
        self._arrays = {}

    def load(self, key, build, notify):
        kernel = _Kernel(*native.load(key, build, notify).addresses)
        return Program(lambda launch: kernel(*launch), most_blocks=3)

    def allocate(self, size):
        array = np.full(size + 1, 0xA5, np.uint8)
        self._arrays[array.ctypes.data] = array
        return array.ctypes.data

    def upload(self, array, address):
        assert self._owns(address, array.nbytes)
        if array.dtype.kind == "V" or (array.itemsize == 8 and array.size < 9):
            # Here the kernel could follow an address of the host, as on a GPU it cannot.
            words = array.view(np.int64).ravel().tolist()
            assert all(self._owns(word, 0) for word in words if word in _ADDRESSES)
        ctypes.memmove(address, array.ctypes.data, array.nbytes)

    def download(self, address, array):
        assert self._owns(address, array.nbytes)
        ctypes.memmove(array.ctypes.data, address, array.nbytes)

    def close(self):
        self._arrays.clear()

    def _owns(self, address, size):
        arrays = self._arrays.items()
        return any(start <= address < start + array.size - size for start, array in arrays)


def device_class():
    if KIND == "stand-in":
        from tests.gpu.stand_in_driver import installed

        installed()
    return HostDevice if KIND == "host" else Device
