"""What a kernel will do on an NVIDIA GPU, without the GPU.

Each offline command of `gpumodel` is a function here, with its flags as keywords:

    from gpumodel import Buffer, analyze

    x, y = Buffer("f32", 1 << 20), Buffer("f32", 1 << 20)
    answer = analyze("saxpy.cu", grid=4096, block=256, args=[1 << 20, 2.0, x, y])
    print(answer.time.us, answer.time.limiter)

Any number of threads may call them at once. They release the GIL, and Ctrl-C stops them.
`gpumodel.triton` does the same for `@triton.jit` functions.
"""

from ._abi import library as _library
from ._buffer import Buffer, tensor_map, texture
from ._calculators import banks, coalesce, devices, occupancy, roofline
from ._calls import Error
from ._kernels import analyze, sweep
from ._programs import diff, inspect, pipeline
from ._result import Record, Result

__version__: str = _library.gm_version().decode()

__all__ = [
    "Buffer",
    "Error",
    "Record",
    "Result",
    "analyze",
    "banks",
    "coalesce",
    "devices",
    "diff",
    "inspect",
    "occupancy",
    "pipeline",
    "roofline",
    "sweep",
    "tensor_map",
    "texture",
]
