"""CuPy's arrays."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from operator import add, attrgetter
from typing import Any

import cupy
from cupy import ndarray
from cupy.cuda import alloc, get_current_stream

from ._framework import FrameworkPlace, Memory, Workspace
from ._layout import Layout
from ._place import Array
from ._script import Script, Variable

ALIGNMENT = 256
MOST_SHARED_BYTES = 64 << 10
"""Any output keeps a shared allocation alive, so a larger one has its own."""


def shared_bytes(output: Layout) -> int:
    """What an output takes of the allocation that a call's small ones share."""
    return 0 if output.span > MOST_SHARED_BYTES else -(-output.span // ALIGNMENT) * ALIGNMENT


class CuPyPlace(FrameworkPlace):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.address_of = attrgetter("data.ptr")
        self.current_device = cupy.cuda.runtime.getDevice
        self.current_stream = lambda number: get_current_stream(number).ptr
        self.using_device = cupy.cuda.Device

    def take(self, array: Array) -> Array:
        if not isinstance(array, ndarray) or array.device.id != self.number:
            self.refuse_other_gpus(array)
            with self.using_device(self.number):
                return cupy.asarray(array)
        return array

    def layout(self, array: Array) -> Layout:
        size = array.itemsize
        if any(step % size for step in array.strides):
            raise ValueError(f"strides {array.strides} are not multiples of the item size, {size}")
        return Layout(array.dtype.name, size, array.shape, tuple(s // size for s in array.strides))

    def signature(self, arrays: Sequence[Any]) -> Hashable:
        found: tuple[Any, ...] = ()
        for array in arrays:
            if isinstance(array, ndarray):
                found += (array.dtype, array.shape, array.strides, array.data.device_id)
            else:
                found += (array is None,)
        return found

    def record_memory(self, script: Script, outputs: Sequence[Layout]) -> list[Memory]:
        shares = [shared_bytes(layout) for layout in outputs]
        *offsets, total = accumulate(shares, initial=0)
        shared = script.call(alloc, total) if total else None
        owners = [
            script.call(add, shared, offset) if share else script.call(alloc, layout.span)
            for layout, share, offset in zip(outputs, shares, offsets, strict=True)
        ]
        return [Memory(owner, script.attribute(owner, "ptr")) for owner in owners]

    def record_array(self, script: Script, owner: Variable, layout: Layout) -> Variable:
        # CuPy resolves a scalar type sooner than a dtype.
        return script.call(ndarray, layout.shape, cupy.dtype(layout.dtype).type, owner)

    def new_workspace(self, size: int) -> Workspace:
        memory = alloc(size)
        return size, memory.ptr, memory

    def is_capturing(self) -> bool:
        return bool(get_current_stream(self.number).is_capturing())
