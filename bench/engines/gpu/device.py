"""An NVIDIA GPU, through its driver."""

import contextlib
import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.kernel.gpu.launches import ENTRY, THREADS, Launch
from bench.kernel.jit import native
from bench.kernel.jit.processor import Processor
from groundwork.notices import Notify

_NO_DRIVER = "no NVIDIA driver of version 525 or later was found. Install one from NVIDIA"
_UPDATE = "the NVIDIA driver does not suit this GPU or this code. Update it, and restart"
_CAUSES = {
    "CUDA_ERROR_STUB_LIBRARY": _NO_DRIVER,
    "CUDA_ERROR_INSUFFICIENT_DRIVER": _NO_DRIVER,
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": _UPDATE,
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": _UPDATE,
    "CUDA_ERROR_NO_DEVICE": "the driver finds no NVIDIA GPU. Check CUDA_VISIBLE_DEVICES",
    "CUDA_ERROR_OUT_OF_MEMORY": "the GPU has too little free memory. Close programs that use it",
    "CUDA_ERROR_LAUNCH_TIMEOUT": "the system stopped the GPU's work, as it held up the screen",
}
_OLDEST_GENERATION = 6
_LONGEST_NAME = 256


class GpuError(Exception):
    """Why the GPU cannot be used, as the end of a sentence."""


class Program(NamedTuple):
    launch: Callable[[Launch], None]
    """It returns when all its threads have."""
    most_blocks: int
    """As many as run at once."""


class Device:
    """The first GPU. It takes none of its memory until it is used, by one thread at a time."""

    def __init__(self) -> None:
        try:
            from cuda.bindings import driver
        except ImportError:
            raise GpuError(
                'it needs the gpu extra. In a clone of the project, run: pip install ".[gpu]"'
            ) from None
        self._driver = driver
        self._held = contextlib.ExitStack()
        try:
            self._call("cuInit", 0)
        except RuntimeError:
            raise GpuError(_NO_DRIVER) from None
        self._device = self._call("cuDeviceGet", 0)
        name: bytes = self._call("cuDeviceGetName", _LONGEST_NAME, self._device)
        self.name = name.partition(b"\0")[0].decode(errors="replace")
        if self._attribute("COMPUTE_CAPABILITY_MAJOR") < _OLDEST_GENERATION:
            raise GpuError(f"the {self.name} is too old. It takes a GPU from 2016 or later")

    def _call(self, function: str, *arguments: object) -> Any:
        status, *found = getattr(self._driver, function)(*arguments)
        if status != self._driver.CUresult.CUDA_SUCCESS:
            raise GpuError(_CAUSES.get(status.name, f"{function} failed with {status.name}"))
        return found[0] if found else None

    def _attribute(self, name: str) -> int:
        attribute = getattr(self._driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(self._call("cuDeviceGetAttribute", attribute, self._device))

    @functools.cached_property
    def _context(self) -> object:
        context = self._call("cuDevicePrimaryCtxRetain", self._device)
        self._held.callback(self._driver.cuDevicePrimaryCtxRelease, self._device)
        return context

    def _in_context(self, function: str, *arguments: object) -> Any:
        self._call("cuCtxSetCurrent", self._context)  # each thread has its own current one
        return self._call(function, *arguments)

    def _at_close(self, function: str, handle: object) -> None:
        def release() -> None:
            with contextlib.suppress(GpuError):  # after a failed launch, every call fails
                self._in_context(function, handle)

        self._held.callback(release)

    def close(self) -> None:
        self._held.close()

    def load(
        self, key: object, build: Callable[[Processor], native.Unit], notify: Notify
    ) -> Program:
        module = self._in_context(
            "cuModuleLoadData", native.ptx(key, build, notify).encode() + b"\0"
        )
        self._at_close("cuModuleUnload", module)
        function = self._call("cuModuleGetFunction", module, ENTRY.encode())
        blocks = self._call("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, THREADS, 0)
        processors = self._attribute("MULTIPROCESSOR_COUNT")
        return Program(functools.partial(self._launch, function), max(blocks, 1) * processors)

    def _launch(self, function: object, launch: Launch) -> None:
        grid = launch.blocks, 1, 1
        block = THREADS, 1, 1
        arguments = tuple(launch), (ctypes.c_uint64,) * len(launch)
        self._in_context("cuLaunchKernel", function, *grid, *block, 0, 0, arguments, 0)
        self._call("cuCtxSynchronize")

    def allocate(self, size: int) -> int:
        """The address of that many bytes, which last until `close`."""
        address = self._in_context("cuMemAlloc", max(size, 1))
        self._at_close("cuMemFree", address)
        return int(address)

    def upload(self, array: NDArray[np.generic], address: int) -> None:
        if array.nbytes:
            self._in_context("cuMemcpyHtoD", address, array.ctypes.data, array.nbytes)

    def download(self, address: int, array: NDArray[np.generic]) -> None:
        self._in_context("cuMemcpyDtoH", array.ctypes.data, address, array.nbytes)
