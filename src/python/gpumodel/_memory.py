"""The memory behind Buffers, NumPy arrays and PyTorch tensors, without importing either library.

Each is a view: a place in an allocation. Views of one allocation become pointers into one buffer,
so that they alias and are aligned as on a GPU, where an allocation starts on a 256-byte boundary.
"""

import ctypes
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from ._buffer import Buffer, DType, Pointer, find_dtype
from ._calls import Error

# Floats seldom reach an address or a branch, so more than this of them stay on their GPU.
_MOST_FLOAT_BYTES_COPIED = 16 << 20
_ALLOCATION_ALIGNMENT = 256


@dataclass(frozen=True)
class Contents:
    """Bytes that `owner` keeps in place. They pickle as a copy."""

    address: int
    size: int
    owner: object

    @staticmethod
    def of(data: bytes) -> "Contents":
        return Contents(
            ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0, len(data), data
        )

    def __bytes__(self) -> bytes:
        return bytes((ctypes.c_char * self.size).from_address(self.address))

    def __reduce__(self) -> tuple[Any, ...]:
        return Contents.of, (bytes(self),)


@dataclass(frozen=True, eq=False)
class Allocation:
    """`text` is as `--arg` takes it, less the fill where there are `contents`.

    A table starts with the addresses of its `pointees`.
    """

    text: str
    type: str
    contents: Contents | None = None
    pointees: tuple["View | None", ...] = ()


@dataclass(frozen=True)
class View:
    """`offset` elements of `type` into an allocation."""

    allocation: Allocation
    type: str
    offset: int


def _is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_array(value: Any) -> bool:
    return _is_instance(value, "numpy", "ndarray")


def is_tensor(value: Any) -> bool:
    return _is_instance(value, "torch", "Tensor")


def is_memory(value: Any) -> bool:
    return isinstance(value, Buffer | Pointer) or is_array(value) or is_tensor(value)


def _element_of(dtype: Any) -> DType:
    """Complex numbers are pairs of floats, and any other type is bytes."""
    parts = {"complex32": "f16", "complex64": "f32", "complex128": "f64"}
    found = find_dtype(dtype) or find_dtype(parts.get(str(dtype).removeprefix("torch."), "u8"))
    assert found is not None
    return found


def _allocation(element: DType, size: int, contents: Contents | None) -> Allocation:
    name, each = (element.name, element.itemsize) if size % element.itemsize == 0 else ("u8", 1)
    is_truth = contents is None and str(element) == "bool"
    text = f"{name}:{size // each}" + ":below=2" * is_truth
    return Allocation(text, name, contents if size else None)


def _view(allocation: Allocation, element: DType, byte_offset: int) -> View:
    if byte_offset % element.itemsize:
        return View(allocation, "u8", byte_offset)
    return View(allocation, element.name, byte_offset // element.itemsize)


def _byte_bounds(array: Any) -> tuple[int, int]:
    start = array.__array_interface__["data"][0]
    if not array.size:
        return start, start
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    low = start + sum(reach for reach in reaches if reach < 0)
    return low, start + sum(reach for reach in reaches if reach > 0) + array.itemsize


def _tensor_contents(tensor: Any, element: DType, lead: int) -> Contents | None:
    storage = tensor.untyped_storage()
    size = storage.nbytes()
    if storage.device.type == "cpu":
        return Contents(storage.data_ptr(), size, storage)
    is_too_large = element.is_floating_point and size > _MOST_FLOAT_BYTES_COPIED
    if storage.device.type == "meta" or is_too_large:
        return None
    copy = storage.cpu()
    contents = Contents(copy.data_ptr(), size, copy)
    return Contents.of(bytes(lead) + bytes(contents)) if lead else contents


class Memory:
    """The allocations of one launch, or of several with the same arguments."""

    def __init__(self) -> None:
        # With what each was made from, whose identity must not pass to another object.
        self._allocations: dict[Hashable, tuple[Allocation, object]] = {}

    def view(self, value: Any) -> View:
        if isinstance(value, Buffer):
            value = Pointer(value, 0)
        if isinstance(value, Pointer):
            return View(self._allocate(value.buffer), value.buffer.type, value.offset)
        if not is_memory(value):
            raise Error(f"expected a Buffer, an array or a tensor, not {type(value).__name__}")
        return self._view_array(value) if is_array(value) else self._view_tensor(value)

    def _allocate(self, buffer: Buffer) -> Allocation:
        if buffer not in self._allocations:
            pointees = tuple(None if each is None else self.view(each) for each in buffer.pointees)
            self._allocations[buffer] = Allocation(str(buffer), buffer.type, None, pointees), buffer
        return self._allocations[buffer][0]

    def _view_array(self, array: Any) -> View:
        if array.dtype.hasobject or not array.dtype.isnative:
            raise Error(f"a GPU cannot read an array of {array.dtype}", "convert it with astype()")
        whole = link = array
        while (link := getattr(link, "base", None)) is not None:
            whole = link if is_array(link) else whole
        low, high = _byte_bounds(whole)
        element = _element_of(array.dtype)
        if (low, high) not in self._allocations:
            contents = Contents(low, high - low, whole)
            self._allocations[low, high] = _allocation(element, high - low, contents), whole
        start = array.__array_interface__["data"][0]
        return _view(self._allocations[low, high][0], element, start - low)

    def _view_tensor(self, tensor: Any) -> View:
        if str(tensor.layout) != "torch.strided":
            raise Error(f"a {tensor.layout} tensor has no one pointer", "pass its parts")
        storage = tensor.untyped_storage()
        element = _element_of(tensor.dtype)
        # Memory from another library may start anywhere.
        lead = storage.data_ptr() % _ALLOCATION_ALIGNMENT if storage.device.type == "cuda" else 0
        if storage._cdata not in self._allocations:
            contents = _tensor_contents(tensor, element, lead)
            allocation = _allocation(element, lead + storage.nbytes(), contents)
            self._allocations[storage._cdata] = allocation, storage
        offset = lead + tensor.storage_offset() * tensor.element_size()
        return _view(self._allocations[storage._cdata][0], element, offset)
