"""Compiling for a GPU that is not there, without touching the driver of one that is.

Triton asks `driver.active` for its target, both to launch and in the middle of compiling. Setting
another driver would redirect every thread's launches. Instead, while any thread compiles here, the
object `driver` has a subclass whose `active` differs for those threads alone.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.runtime import driver

from .._result import Result

_WARP_SIZE = 32
_DriverConfig: Any = type(driver)


@dataclass(frozen=True)
class AbsentGPU:
    """As much of a driver as compiling needs, and a heuristic or a grid may ask of."""

    architecture: int  # such as 90
    properties: dict[str, int]

    @staticmethod
    def like(gpu: Result) -> "AbsentGPU":
        properties = {
            "multiprocessor_count": gpu.sms,
            "max_shared_mem": gpu.limits.smem_per_block_opt_in,
            "max_num_regs": gpu.limits.registers_per_block,
            "warpSize": _WARP_SIZE,
        }
        return AbsentGPU(int(gpu.architecture.removeprefix("sm_")), properties)

    def get_current_target(self) -> Any:
        return GPUTarget("cuda", self.architecture, _WARP_SIZE)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    @property
    def utils(self) -> "AbsentGPU":
        return self

    def get_device_properties(self, device: int) -> dict[str, int]:
        return dict(self.properties)


# By thread.
_absent: dict[int, AbsentGPU] = {}
_lock = threading.Lock()

# Triton's front end is Python that changes the process's warning filters, so threads take turns.
front_end = threading.RLock()


class _ByThread(_DriverConfig):  # type: ignore[misc]
    @property
    def active(self) -> Any:
        return _absent.get(threading.get_ident()) or _DriverConfig.active.fget(self)


@contextmanager
def targeting(gpu: AbsentGPU) -> Iterator[None]:
    """Within this, Triton takes this thread to have that GPU."""
    thread = threading.get_ident()
    try:
        with _lock:
            _absent[thread] = gpu
            driver.__class__ = _ByThread
        yield
    finally:
        with _lock:
            _absent.pop(thread, None)
            if not _absent:
                driver.__class__ = _DriverConfig


def _forget_other_threads() -> None:
    global _lock, front_end
    _lock, front_end = threading.Lock(), threading.RLock()
    _absent.clear()
    driver.__class__ = _DriverConfig


os.register_at_fork(after_in_child=_forget_other_threads)
