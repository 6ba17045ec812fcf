"""Compiling a launch, and laying out its arguments as Triton's launcher would."""

import contextvars
import copy
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .._buffer import tensor_map
from .._calls import Error
from . import _target
from ._launch import Launch, Tensor, is_descriptor

_SWIZZLE_BYTES = (0, 32, 64, 128)  # by CUtensorMapSwizzle


def _private_copy(function: Any) -> Any:
    """The same function with none of its compiled kernels or hooks, which real launches use."""
    private = copy.copy(function)
    private.device_caches = defaultdict(private.create_binder)
    private.pre_run_hooks = []
    private.device_caches[0]  # which sets ASTSource

    class Source(private.ASTSource):  # type: ignore[misc,name-defined]
        def make_ir(self, *arguments: Any, **keywords: Any) -> Any:
            with _target.front_end:
                return super().make_ir(*arguments, **keywords)

    private.ASTSource = Source
    return private


def _cause_of(error: BaseException) -> str:
    """An error in a function that the kernel calls is the last of a chain."""
    texts = []
    cause: BaseException | None = error
    while cause is not None:
        message = getattr(cause, "error_message", str(cause))
        texts += [message.strip()] if message else []
        cause = cause.__cause__
    text = texts[-1] if texts else type(error).__name__
    return "a static assertion fails" if text == "CompileTimeAssertionFailure" else text


def _error_for(function: Any, error: Exception) -> Error:
    refusal = Error(f"Triton cannot compile {function.__name__}: {_cause_of(error)}")
    node = getattr(error, "node", None)
    if getattr(error, "src", None) == function.src and hasattr(node, "lineno"):
        decorators = next(
            n for n, s in enumerate(function.raw_src) if s.lstrip().startswith("def ")
        )
        refusal.file = function.fn.__code__.co_filename
        refusal.line = function.starting_line_number + decorators + node.lineno - 1  # type: ignore[union-attr]
    return refusal


def compile_launch(launch: Launch, gpu: _target.AbsentGPU) -> Any:
    """Triton's own warm-up specialises and compiles it, just as for a real launch."""
    keywords = dict(launch.arguments)
    args = [keywords.pop(name) for name in launch.function.arg_names[: launch.positional]]
    try:
        with _target.targeting(gpu):
            private = _private_copy(launch.function)
            # In a context of its own, which is in no AsyncCompileMode.
            compiled = contextvars.Context().run(
                private.run, *args, grid=launch.grid, warmup=True, **keywords
            )
    except MemoryError:
        raise
    except Exception as error:
        raise _error_for(launch.function, error) from error
    if compiled is None or "ptx" not in compiled.asm:
        hint = "unset TRITON_STORE_BINARY_ONLY, and any jit_cache_hook that skips compiling"
        raise Error(f"Triton kept no PTX of {launch.function.__name__}", hint)
    return compiled


def _scalar(kind: str, value: Any) -> Any:
    """PTX does not say which parameters are floats, so those are cast, or given as their bits."""
    if isinstance(value, Tensor):
        return value.view
    if kind in ("fp32", "fp64"):
        return f"({'float' if kind == 'fp32' else 'double'}){float(value)!r}"
    if kind == "fp16":
        return f"(u16){struct.unpack('<H', struct.pack('<e', value))[0]}"
    if kind == "bf16":
        return f"(u16){struct.unpack('<I', struct.pack('<f', value))[0] >> 16}"
    return value


def _extents(name: str, descriptor: Any) -> Iterator[tuple[str, Any]]:
    yield from ((f"{name}_shape{axis}", n) for axis, n in enumerate(descriptor.shape))
    yield from ((f"{name}_stride{axis}", n) for axis, n in enumerate(descriptor.strides))


def _descriptor(name: str, descriptor: Any, layout: Any) -> Iterator[tuple[str, Any]]:
    """`layout` is the compiler's choice for a tensor map, or None on a GPU that has none."""
    if layout is None:
        yield name, descriptor.base.view
        yield from _extents(f"{name}_base", descriptor)
        yield f"{name}_pads_with_nan", descriptor.padding == "nan"
        if hasattr(descriptor, "round_f32_to_tf32"):
            yield f"{name}_rounds", descriptor.round_f32_to_tf32
    elif layout["fp4_padded"] or layout.get("is_im2col"):
        raise Error(f"'{name}' is a descriptor of padded FP4 or of im2col, which is not modelled")
    else:
        described = tensor_map(
            descriptor.base.view,
            shape=descriptor.shape,
            strides=descriptor.strides,
            box=layout["block_size"],
            swizzle=_SWIZZLE_BYTES[layout["swizzle"]],
            type=descriptor.base.view.type,
            **({"off_edge": "nan"} if descriptor.padding == "nan" else {}),
        )
        yield name, described
    yield from _extents(name, descriptor)


def parameters_of(launch: Launch, compiled: Any) -> dict[str, Any]:
    """The values of the PTX's parameters, in order, less Triton's scratch pointers."""
    layouts = iter(getattr(compiled.metadata, "tensordesc_meta", None) or ())

    def expand(name: str, kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(kind, tuple):
            fields = getattr(value, "_fields", range(len(kind)))
            for field, item_kind, item in zip(fields, kind, value, strict=True):
                yield from expand(f"{name}_{field}", item_kind, item)
        elif kind != "constexpr" and is_descriptor(value):
            yield from _descriptor(name, value, next(layouts, None))
        elif kind != "constexpr":
            yield name, _scalar(kind, value)

    parameters: dict[str, Any] = {}
    for name, declared in launch.function.signature.parameters.items():
        given = launch.arguments.get(name, declared.default)
        for part, value in expand(name, compiled.src.signature[name], given):
            # The library's names are C's.
            key = "".join(c if c.isascii() else f"u{ord(c):x}" for c in part)
            while key in parameters:
                key += "_"
            parameters[key] = value
    return parameters
