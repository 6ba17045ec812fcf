#!/usr/bin/env python3
"""Ranks 320 configurations of a tiled transpose, as an autotuner would before it times the best.

    python3 autotune.py [DEVICE]

It needs only libgpumodel, where the loader finds it or at the path in GPUMODEL_LIBRARY.
"""

import ctypes
import ctypes.util
import itertools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_void_p
from typing import NamedTuple

KERNEL = b"""
format: 1
kernel: transpose
params: {n: 4096, width: 32, height: 32, rows: 8, pad: 0}
grid: [n / width, n / height]
block: [width, rows]
arrays:
  in:   {type: float, shape: [n, n]}
  out:  {type: float, shape: [n, n]}
  tile: {type: float, shape: [height, width + pad], space: shared}
body: |
  int left = blockIdx.x * width, top = blockIdx.y * height;
  for (int k = 0; k < height; k += rows)
    tile[threadIdx.y + k][threadIdx.x] = in[top + threadIdx.y + k][left + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < height; k += rows) {
    unsigned i = (threadIdx.y + k) * width + threadIdx.x;
    out[left + i / height][top + i % height] = tile[i % height][i / height];
  }
"""
CHOICES = {
    "width": (16, 32, 64, 128),
    "height": (16, 32, 64, 128),
    "rows": (1, 2, 4, 8, 16),
    "pad": (0, 1, 2, 4),
}


class Error(ctypes.Structure):
    _fields_ = (
        ("status", c_int32),
        ("line", c_uint32),
        ("column", c_uint32),
        ("caret", c_uint32),
        ("file", c_char * 1024),
        ("message", c_char * 2048),
        ("hint", c_char * 2048),
        ("excerpt", c_char * 256),
    )


# A struct that begins with its size may stop after the last field that a program needs.
class LaunchOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("kernel", c_char_p), ("params", ctypes.POINTER(c_char_p)))


class AnalyzeOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("warm_cache", c_uint32),
        ("exact", c_uint32),
        ("no_advice", c_uint32),
        ("strict", c_uint32),
    )


class Run(NamedTuple):
    time_us: float
    settings: str
    limiter: str


class Tuner:
    """One device and one kernel, which any number of threads may use at once."""

    def __init__(self, device: str | None) -> None:
        path = os.environ.get("GPUMODEL_LIBRARY") or ctypes.util.find_library("gpumodel")
        self.library = ctypes.CDLL(path or "libgpumodel.so.0")
        self.library.gm_result_number.restype = c_double
        self.library.gm_result_text.restype = c_char_p
        self.device, self.kernel = c_void_p(), c_void_p()
        self.call("gm_device_open", device.encode() if device else None, byref(self.device))
        size = c_size_t(len(KERNEL))
        self.call("gm_kernel_parse", b"transpose.yaml", KERNEL, size, None, byref(self.kernel))

    def call(self, function: str, *arguments: object) -> None:
        error = Error()
        if getattr(self.library, function)(*arguments, byref(error)) != 0:
            raise ValueError(error.message.decode(errors="replace"))

    def predict(self, values: tuple[int, ...]) -> Run | None:
        """None where the configuration cannot launch."""
        settings = [f"{name}={value}" for name, value in zip(CHOICES, values, strict=True)]
        params = (c_char_p * (len(settings) + 1))(*(text.encode() for text in settings))
        launch = LaunchOptions(size=ctypes.sizeof(LaunchOptions), params=params)
        options = AnalyzeOptions(size=ctypes.sizeof(AnalyzeOptions), no_advice=1)
        result = c_void_p()
        self.call(
            "gm_analyze", self.kernel, self.device, byref(launch), byref(options), byref(result)
        )
        try:
            if self.library.gm_result_failed(result):
                return None
            limiter = self.library.gm_result_text(result, b"time.limiter").decode()
            time_us = self.library.gm_result_number(result, b"time.us")
            return Run(time_us, " ".join(settings), limiter)
        finally:
            self.library.gm_result_free(result)

    def close(self) -> None:
        self.library.gm_kernel_free(self.kernel)
        self.library.gm_device_free(self.device)


def main() -> None:
    tuner = Tuner(sys.argv[1] if len(sys.argv) > 1 else None)
    # ctypes releases the interpreter's lock during a call, so these threads do run at once.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(tuner.predict, itertools.product(*CHOICES.values())))
    tuner.close()
    ranked = sorted(run for run in runs if run)
    print(f"{len(ranked)} of {len(runs)} configurations launch")
    for rank, run in enumerate(ranked, start=1):
        if rank <= 5 or rank == len(ranked):
            print(f"{rank:3}. {run.time_us:7.1f} us  {run.settings:36}  {run.limiter}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"autotune: {error}")
