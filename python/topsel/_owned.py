"""Device memory that topsel allocates itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._layout import Layout
from ._library import Process, check, ffi, lib
from ._plans import Call


class Owned:
    """A dense tensor, freed with this object."""

    def __init__(self, context: Any, layout: Layout) -> None:
        self.context, self.layout = context, layout
        self.buffer = ffi.new("topsel_buffer *")
        check(lib.topsel_alloc(context, layout.span, self.buffer))
        self.address = int(ffi.cast("uintptr_t", self.buffer.handle))

    @classmethod
    def upload(cls, context: Any, layout: Layout, array: Any) -> "Owned":
        """`array` is a dense NumPy array."""
        made = cls(context, layout)
        host = ffi.cast("void *", array.ctypes.data)
        check(lib.topsel_write(context, made.buffer[0], host, layout.span, ffi.NULL))
        return made

    def download(self) -> Any:
        """As a NumPy array of opaque elements, since NumPy lacks some of the types."""
        array = np.empty(self.layout.shape, f"V{self.layout.itemsize}")
        host = ffi.cast("void *", array.ctypes.data)
        check(lib.topsel_read(self.context, host, self.buffer[0], self.layout.span, ffi.NULL))
        return array

    def __del__(self, free: Any = lib.topsel_free, process: Any = Process) -> None:
        if not process.forked:
            free(self.context, self.buffer[0])


def workspace_for(context: Any, size: int) -> Owned:
    return Owned(context, Layout.dense("uint8", (size,)))


def run_owned(context: Any, call: Call, inputs: Sequence[Any]) -> list[Owned]:
    """Runs on the context's stream and waits. Each input has an `address`, or is None."""
    outputs = [Owned(context, layout) for layout in call.outputs]
    arrays = (*inputs, *outputs, workspace_for(context, call.workspace_size))
    call.enqueue([array.address for array in arrays if array is not None], None)
    check(lib.topsel_wait(context, ffi.NULL))
    return outputs
