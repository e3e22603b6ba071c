"""A driver for NVIDIA's Python package to call where there is no GPU. Linux only.

It has ptxas assemble each module, and then runs the same kernel as compiled for this processor.
"""

import ctypes
import functools
import importlib.util
import subprocess
import tempfile
import threading
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from bench.kernel.gpu.launches import ENTRY, THREADS, Launch
from bench.kernel.jit import native
from tests.gpu.devices import HostDevice

GENERATIONS = "sm_60", "sm_90", "sm_120"
OUT_OF_MEMORY, NO_DEVICE, INVALID_CONTEXT, INVALID_PTX = 2, 100, 201, 218
_LIBRARY = """
void *(*find)(const char *);
int cuGetProcAddress_v2(const char *name, void **function, int version, long flags, int *status) {
    return (*function = find(name)) ? 0 : 500;
}
"""
_Out = POINTER(c_uint64)
_SIGNATURES = {
    "cuInit": [c_uint],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDeviceGetName": [c_void_p, c_int, c_int],
    "cuDeviceGetAttribute": [POINTER(c_int), c_int, c_int],
    "cuDevicePrimaryCtxRetain": [_Out, c_int],
    "cuDevicePrimaryCtxRelease": [c_int],
    "cuCtxSetCurrent": [c_uint64],
    "cuCtxSynchronize": [],
    "cuModuleLoadData": [_Out, c_char_p],
    "cuModuleUnload": [c_uint64],
    "cuModuleGetFunction": [_Out, c_uint64, c_char_p],
    "cuOccupancyMaxActiveBlocksPerMultiprocessor": [POINTER(c_int), c_uint64, c_int, c_size_t],
    "cuLaunchKernel": [c_uint64, *[c_uint] * 7, c_void_p, POINTER(_Out), c_void_p],
    "cuMemAlloc": [_Out, c_size_t],
    "cuMemFree": [c_uint64],
    "cuMemcpyHtoD": [c_uint64, c_void_p, c_size_t],
    "cuMemcpyDtoH": [c_void_p, c_uint64, c_size_t],
}
_NEED_NO_CONTEXT = "cuInit", "cuDevice", "cuCtxSetCurrent"


def assembles(ptx):
    [package] = importlib.util.find_spec("nvidia.cuda_nvcc").submodule_search_locations
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "play.ptx").write_text(ptx)
        commands = [[f"{package}/bin/ptxas", "-arch", name, "play.ptx"] for name in GENERATIONS]
        return all(subprocess.run(command, cwd=folder).returncode == 0 for command in commands)


class Driver:
    """Its methods have the names and the arguments of CUDA's driver API."""

    def __init__(self):
        self.failures = {}
        """By function, a status to return instead of calling it."""
        self.generation = 9
        self.held = set()
        self.programs = {}
        """By PTX."""
        self._modules = []
        self._host = HostDevice()
        self._thread = threading.local()
        self.functions = {
            name.encode(): ctypes.CFUNCTYPE(c_int, *types)(functools.partial(self._call, name))
            for name, types in _SIGNATURES.items()
        }

    def _call(self, name, *arguments):
        if not (name.startswith(_NEED_NO_CONTEXT) or getattr(self._thread, "context", 0)):
            return INVALID_CONTEXT
        return self.failures.get(name) or getattr(self, name, lambda *_: 0)(*arguments) or 0

    def cuDeviceGet(self, device, number):
        device[0] = number

    def cuDeviceGetName(self, name, length, device):
        ctypes.memmove(name, b"a stand-in\0", 11)

    def cuDeviceGetAttribute(self, value, attribute, device):
        value[0] = {16: 3, 75: self.generation}[attribute]  # processors, and the generation

    def cuDevicePrimaryCtxRetain(self, context, device):
        context[0] = 1

    def cuCtxSetCurrent(self, context):
        self._thread.context = context

    def cuModuleLoadData(self, module, ptx):
        if not assembles(ptx.decode()):
            return INVALID_PTX
        self._modules.append(self.programs[ptx.decode()])
        module[0] = len(self._modules)
        self.held.add(module[0])

    def cuModuleUnload(self, module):
        self.held.remove(module)

    def cuModuleGetFunction(self, function, module, name):
        function[0] = module
        return name != ENTRY.encode()

    def cuOccupancyMaxActiveBlocksPerMultiprocessor(self, blocks, function, threads, shared):
        blocks[0] = 1

    def cuLaunchKernel(self, function, *rest):
        *shape, _stream, arguments, _extra = rest
        launch = Launch(*(arguments[index][0] for index in range(len(Launch._fields))))
        if shape != [launch.blocks, 1, 1, THREADS, 1, 1, 0]:
            return 1
        self._modules[function - 1].launch(launch)

    def cuMemAlloc(self, address, size):
        address[0] = self._host.allocate(size)
        self.held.add(address[0])
        return size == 0

    def cuMemFree(self, address):
        self.held.remove(address)

    def cuMemcpyHtoD(self, target, source, size):
        ctypes.memmove(target, source, size)

    cuMemcpyDtoH = cuMemcpyHtoD


@functools.cache
def installed():
    driver = Driver()
    with tempfile.TemporaryDirectory() as folder:
        build = "cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-xc", "-", "-olibcuda.so.1"
        subprocess.run(build, input=_LIBRARY, text=True, cwd=folder, check=True)
        library = ctypes.CDLL(f"{folder}/libcuda.so.1")
    driver.functions[b"cuGetProcAddress"] = library.cuGetProcAddress_v2
    driver.find = ctypes.CFUNCTYPE(c_void_p, c_char_p)(
        lambda name: ctypes.cast(driver.functions.get(name), c_void_p).value
    )
    c_void_p.in_dll(library, "find").value = ctypes.cast(driver.find, c_void_p).value
    write_ptx = native.ptx

    def for_both(key, build, notify):
        ptx = write_ptx(key, build, notify)
        driver.programs[ptx] = HostDevice().load(key, build, notify)
        return ptx

    native.ptx = for_both
    return driver
