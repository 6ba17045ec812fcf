"""The few calls of the CUDA driver that the recorders need."""

import ctypes
import struct
from collections.abc import Sequence
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p
from pathlib import Path

MAX_DYNAMIC_SHARED_SIZE_BYTES = 8


class DriverError(Exception):
    """A call failed. After a fault in a kernel, the process cannot use the GPU again."""


def pointer(address: int) -> bytes:
    """A device address as a kernel's argument."""
    return struct.pack("<Q", address)


class Gpu:
    """The first GPU, with all work on its default stream."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.modules: dict[Path, c_void_p] = {}
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.create("cuDevicePrimaryCtxRetain", 0))
        self.events = [self.create("cuEventCreate", 0) for _ in range(2)]

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise DriverError(f"{name} returned {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        return handle

    def kernel(self, cubin: Path, name: str) -> c_void_p:
        if cubin not in self.modules:
            self.modules[cubin] = self.create("cuModuleLoad", bytes(cubin))
        return self.create("cuModuleGetFunction", self.modules[cubin], name.encode())

    def allocate(self, size: int) -> int:
        return self.create("cuMemAlloc_v2", c_size_t(size)).value or 0

    def free(self, address: int) -> None:
        self.call("cuMemFree_v2", c_uint64(address))

    def upload(self, data: bytes | ctypes.Array[ctypes.c_char]) -> int:
        address = self.allocate(len(data))
        self.call("cuMemcpyHtoD_v2", c_uint64(address), data, c_size_t(len(data)))
        return address

    def download(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, c_uint64(address), c_size_t(size))
        return data.raw

    def copy(self, target: int, source: int, size: int) -> None:
        self.call("cuMemcpyDtoD_v2", c_uint64(target), c_uint64(source), c_size_t(size))

    def launch(
        self,
        kernel: c_void_p,
        shape: Sequence[int],
        arguments: Sequence[bytes],
        dynamic_smem: int = 0,
    ) -> None:
        """`shape` is the grid's three extents, then the block's."""
        if dynamic_smem > 48 * 1024:
            self.call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_smem)
        values = (ctypes.c_char_p * len(arguments))(*arguments)
        self.call("cuLaunchKernel", kernel, *shape, dynamic_smem, None, values, None)

    def synchronize(self) -> None:
        self.call("cuCtxSynchronize")

    def start_timer(self) -> None:
        self.call("cuEventRecord", self.events[0], None)

    def stop_timer(self) -> float:
        """Microseconds on the GPU since start_timer()."""
        self.call("cuEventRecord", self.events[1], None)
        self.synchronize()
        milliseconds = c_float()
        self.call("cuEventElapsedTime", byref(milliseconds), *self.events)
        return milliseconds.value * 1000
