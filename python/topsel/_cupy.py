"""CuPy's arrays, used in place on its current stream."""

from collections.abc import Hashable
from itertools import starmap
from typing import Any

import cupy

from ._place import GpuPlace
from ._plans import Call, Layout


class Place(GpuPlace):
    def take(self, array: Any) -> Any:
        if not isinstance(array, cupy.ndarray) or array.device.id != self.number:
            self.refuse_other_gpus(array)
            with cupy.cuda.Device(self.number):
                return cupy.asarray(array)
        return array

    def signature(self, array: Any) -> Hashable:
        return array.dtype, array.shape, array.strides

    def layout(self, array: Any) -> Layout:
        size = array.itemsize
        if any(step % size for step in array.strides):
            raise ValueError(f"strides {array.strides} are not multiples of the item size, {size}")
        return Layout(array.dtype.name, size, array.shape, tuple(s // size for s in array.strides))

    def recipes(self, call: Call) -> list[Any]:
        return [(output.shape, cupy.dtype(output.dtype)) for output in call.outputs]

    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        if cupy.cuda.runtime.getDevice() != self.number:
            with cupy.cuda.Device(self.number):
                return self.execute(call, arrays)
        outputs = list(starmap(cupy.ndarray, call.recipes))
        workspace = cupy.cuda.alloc(call.workspace_size)
        addresses = [array.data.ptr for array in arrays + outputs]
        call.enqueue([*addresses, workspace.ptr], cupy.cuda.get_current_stream().ptr)
        return outputs

    def is_capturing(self) -> bool:
        return bool(cupy.cuda.get_current_stream(self.number).is_capturing())
