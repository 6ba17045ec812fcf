"""Calling the library: its errors, its handles, and stopping it.

Python runs a signal's handler only in the main thread, and only between its own instructions. So
the main thread leaves a long call to another thread, waits in a way that a signal interrupts, and
cancels the call if the handler raises.
"""

import ctypes
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_uint32, c_void_p
from typing import Any, TypeVar

from ._abi import ErrorReport, Options, library

T = TypeVar("T")

INVALID, NO_MEMORY = 2, 4  # of gm_status

# For a cancelled call to end. One that waits on a pipe never does, and is left behind.
_PATIENCE_SECONDS = 2


class Error(Exception):
    """Bad input, or a missing tool. It prints as the command's error does.

    Attributes:
        message: What is wrong.
        hint: What to do about it, or None.
        file, line, column: Where, as far as that is known; else None.
        status: The command's exit status: 2 for bad input, 3 for a missing tool.
    """

    __module__ = "gpumodel"

    def __init__(self, message: str, hint: str | None = None, *, status: int = INVALID) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.status = status
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None
        self._excerpt = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        hint = f"\nhint: {self.hint}" if self.hint else ""
        return f"{place}{': ' if place else ''}{self.message}{self._excerpt}{hint}"


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _exception_for(report: ErrorReport) -> Exception:
    if report.status == NO_MEMORY:
        return MemoryError(_decode(report.message))
    error = Error(_decode(report.message), _decode(report.hint) or None, status=report.status)
    error.file = _decode(report.file) or None
    error.line = report.line or None
    error.column = report.column or None
    if report.excerpt:
        error._excerpt = "\n    " + _decode(report.excerpt)
    if report.excerpt and report.caret:
        lead = _decode(report.excerpt[: report.caret - 1])
        error._excerpt += "\n    " + "".join(c if c == "\t" else " " for c in lead) + "^"
    return error


def _as_argument(value: Any) -> Any:
    return byref(value) if isinstance(value, Options) else value


def call(function: str, *arguments: Any) -> None:
    """Calls a function whose last parameter is an error to fill, and raises that error."""
    report = ErrorReport()
    if getattr(library, function)(*map(_as_argument, arguments), byref(report)):
        raise _exception_for(report)


class Handle:
    """What `function` hands over, which `free` frees once nothing refers to it."""

    def __init__(self, free: str, function: str, *arguments: Any) -> None:
        self._as_parameter_ = self.pointer = c_void_p()
        # Not at the exit, when a thread may still be using it.
        weakref.finalize(self, getattr(library, free), self.pointer).atexit = False
        call(function, *arguments, byref(self.pointer))


def text_from(function: str, *arguments: Any) -> str:
    """Calls a function that hands over text."""
    text = Handle("gm_free", function, *arguments)
    return _decode(ctypes.string_at(text.pointer))


class CancelFlag:
    """Stops the calls of the threads that watch it."""

    def __init__(self) -> None:
        self._flag = c_uint32()

    def set(self) -> None:
        library.gm_cancel(byref(self._flag))

    @contextmanager
    def watched(self) -> Iterator[None]:
        before = library.gm_watch_cancel_flag(byref(self._flag))
        try:
            yield
        finally:
            library.gm_watch_cancel_flag(c_void_p(before))


def interruptibly(work: Callable[[], T]) -> T:
    """Returns work(), whose calls of the library Ctrl-C stops."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    flag, done = CancelFlag(), threading.Event()
    # An error is taken out of its list, or its traceback would keep it and the arguments alive.
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            with flag.watched():
                results.append(work())
        except BaseException as error:
            errors.append(error)
        done.set()

    thread = threading.Thread(target=run, name="gpumodel", daemon=True)
    try:
        thread.start()
        done.wait()
    finally:
        flag.set()
        if thread.is_alive():
            thread.join(_PATIENCE_SECONDS)
    if errors:
        raise errors.pop()
    return results[0]
