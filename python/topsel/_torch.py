"""PyTorch's CUDA tensors, used in place on its current stream."""

from collections.abc import Hashable
from itertools import starmap
from typing import Any

import torch

from ._place import GpuPlace
from ._plans import Call, Layout

# The public forms of these take several microseconds each; torch's own compiler uses these instead.
_raw_stream = torch._C._cuda_getCurrentRawStream
_current_device = torch._C._cuda_getDevice
_empty = torch._C._dynamo.guards._empty_strided_cuda  # type: ignore[attr-defined]
_allocate = torch._C._cuda_cudaCachingAllocator_raw_alloc
_free = torch._C._cuda_cudaCachingAllocator_raw_delete
_address = torch.Tensor.data_ptr


class Place(GpuPlace):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self._device = torch.device("cuda", number)
        self._dtypes = {str(t)[6:]: t for t in vars(torch).values() if isinstance(t, torch.dtype)}

    def take(self, array: Any) -> Any:
        if not isinstance(array, torch.Tensor) or array.get_device() != self.number:
            self.refuse_other_gpus(array)
            array = torch.as_tensor(array, device=self._device)
        return array.resolve_neg().resolve_conj() if array.is_neg() or array.is_conj() else array

    def signature(self, array: Any) -> Hashable:
        if array is None or not isinstance(array, torch.Tensor):
            return array is None
        dtype = array.dtype
        lazy = array.is_neg() or (dtype.is_complex and array.is_conj())
        return dtype, array.shape, array.stride(), array.get_device(), lazy

    def layout(self, array: Any) -> Layout:
        dtype = str(array.dtype).removeprefix("torch.")
        return Layout(dtype, array.element_size(), tuple(array.shape), array.stride())

    def recipes(self, call: Call) -> list[Any]:
        return [(o.shape, o.strides, self._dtypes[o.dtype]) for o in call.outputs]

    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        if _current_device() != self.number:
            with torch.cuda.device(self.number):
                return self.execute(call, arrays)
        outputs = [*starmap(_empty, call.recipes)]
        # Freed at once, as a tensor would be: only later work on this stream can reuse it.
        stream = _raw_stream(self.number)
        workspace = call.workspace_size and _allocate(call.workspace_size, stream)
        try:
            call.enqueue([*map(_address, arrays + outputs), workspace], stream)
        finally:
            if workspace:
                _free(workspace)
        return outputs

    def is_capturing(self) -> bool:
        return torch._C._cuda_isCurrentStreamCapturing()
