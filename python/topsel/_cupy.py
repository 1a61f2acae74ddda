"""CuPy's arrays, used in place on its current stream."""

from collections.abc import Hashable
from itertools import starmap
from operator import attrgetter
from typing import Any

import cupy

from ._place import GpuPlace
from ._plans import Call, Layout

_address = attrgetter("data.ptr")
_allocate = cupy.cuda.alloc
_current_device = cupy.cuda.runtime.getDevice
_stream = cupy.cuda.get_current_stream


class Place(GpuPlace):
    def take(self, array: Any) -> Any:
        if not isinstance(array, cupy.ndarray) or array.device.id != self.number:
            self.refuse_other_gpus(array)
            with cupy.cuda.Device(self.number):
                return cupy.asarray(array)
        return array

    def signature(self, array: Any) -> Hashable:
        if not isinstance(array, cupy.ndarray):
            return array is None
        return array.dtype, array.shape, array.strides, array.data.device_id

    def layout(self, array: Any) -> Layout:
        size = array.itemsize
        if any(step % size for step in array.strides):
            raise ValueError(f"strides {array.strides} are not multiples of the item size, {size}")
        return Layout(array.dtype.name, size, array.shape, tuple(s // size for s in array.strides))

    def recipes(self, call: Call) -> list[Any]:
        return [(output.shape, cupy.dtype(output.dtype)) for output in call.outputs]

    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        if _current_device() != self.number:
            with cupy.cuda.Device(self.number):
                return self.execute(call, arrays)
        outputs = [*starmap(cupy.ndarray, call.recipes)]
        workspace = _allocate(call.workspace_size) if call.workspace_size else None
        addresses = [*map(_address, arrays + outputs), 0 if workspace is None else workspace.ptr]
        call.enqueue(addresses, _stream(self.number).ptr)
        return outputs

    def is_capturing(self) -> bool:
        return bool(_stream(self.number).is_capturing())
