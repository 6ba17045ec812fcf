"""Pickling a Triton function for another process, which may not be able to import it.

Pickle sends a function by its name. That fails for one in `__main__` or a notebook, on a worker
that lacks the user's files, and always for the function under `@triton.jit`. So these go by value:
their code, the globals that they name, and the text of their file.
"""

import ast
import importlib
import inspect
import io
import linecache
import marshal
import pickle
import sys
import threading
import types
from collections import defaultdict, namedtuple
from collections.abc import Iterator
from typing import Any

from triton.runtime.jit import JITCallable

# What a JITCallable makes anew in each process.
_LOCAL_STATE = ("_hash_lock", "device_caches", "CompiledKernel", "compile", "ASTSource")


def _is_found_by_name(value: Any) -> bool:
    found = sys.modules.get(value.__module__) if value.__module__ != "__main__" else None
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _is_tritons(value: Any) -> bool:
    return value.__module__.partition(".")[0] == "triton" and _is_found_by_name(value)


def _find(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _new_function(code: bytes, scope: dict[str, Any], name: str, cells: int) -> Any:
    scope.setdefault("__builtins__", __builtins__)
    closure = tuple(types.CellType() for _ in range(cells))
    return types.FunctionType(marshal.loads(code), scope, name, None, closure or None)


def _fill_function(function: Any, state: tuple[Any, ...]) -> None:
    used, closure, attributes = state
    function.__globals__.update(used)
    for cell, value in zip(function.__closure__ or (), closure, strict=True):
        cell.cell_contents = value
    for name, value in attributes.items():
        setattr(function, name, value)


def _fill_jit(function: Any, state: tuple[Any, ...]) -> None:
    attributes, used, lines = state
    vars(function).update(attributes, _hash_lock=threading.RLock(), used_global_vals={})
    function.__globals__.update(used)
    if hasattr(function, "create_binder"):
        function.device_caches = defaultdict(function.create_binder)
    file = function.fn.__code__.co_filename
    if lines:
        linecache.cache[file] = (sum(map(len, lines)), None, lines, file)


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        # Functions that share their globals here do so there, or Triton's cache keys would differ.
        self._scopes: dict[int, dict[str, Any]] = {}

    def _scope_for(self, function: Any) -> dict[str, Any]:
        return self._scopes.setdefault(id(function.__globals__), {"__name__": function.__module__})

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            return importlib.import_module, (value.__name__,)
        if isinstance(value, JITCallable):
            return self._reduce_jit(value)
        if isinstance(value, types.FunctionType) and not _is_found_by_name(value):
            return self._reduce_function(value)
        is_named_tuple = isinstance(value, type) and issubclass(value, tuple)
        if is_named_tuple and hasattr(value, "_fields") and not _is_found_by_name(value):
            return namedtuple, (value.__name__, value._fields)
        return NotImplemented

    def _reduce_function(self, function: Any) -> tuple[Any, ...]:
        code, scope = function.__code__, function.__globals__
        used = {name: scope[name] for name in _names_in(code) if name in scope}
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        names = ("__qualname__", "__module__", "__defaults__", "__kwdefaults__", "__annotations__")
        attributes = {name: getattr(function, name) for name in names} | vars(function)
        shell = marshal.dumps(code), self._scope_for(function), function.__name__, len(closure)
        return _new_function, shell, (used, closure, attributes), None, None, _fill_function

    def _reduce_jit(self, function: Any) -> tuple[Any, ...]:
        if _is_tritons(function):
            return _find, (function.__module__, function.__name__)
        attributes = {k: v for k, v in vars(function).items() if k not in _LOCAL_STATE}
        attributes |= {"used_global_vals": None, "pre_run_hooks": [], "launch_metadata": None}
        attributes["__globals__"] = self._scope_for(function.fn)
        # Triton evaluates annotations and defaults too, which the code does not name.
        names = {node.id for node in ast.walk(function.parse()) if isinstance(node, ast.Name)}
        used = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        lines = linecache.getlines(inspect.getfile(function.fn))
        return object.__new__, (type(function),), (attributes, used, lines), None, None, _fill_jit


def dumps(value: Any) -> bytes:
    """For `pickle.loads` under the same versions of Python and Triton."""
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()
