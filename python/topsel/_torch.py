"""PyTorch's CUDA tensors, used in place on its current stream."""

from collections.abc import Hashable
from typing import Any

import torch

from ._place import GpuPlace
from ._plans import Call, Layout

# torch.cuda.current_stream() takes several microseconds; torch's own compiler uses this instead.
_raw_stream = torch._C._cuda_getCurrentRawStream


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
        return array.dtype, array.shape, array.stride()

    def layout(self, array: Any) -> Layout:
        dtype = str(array.dtype).removeprefix("torch.")
        return Layout(dtype, array.element_size(), tuple(array.shape), array.stride())

    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        device, dtypes = self._device, self._dtypes
        outputs = [torch.empty(o.shape, dtype=dtypes[o.dtype], device=device) for o in call.outputs]
        addresses = [array.data_ptr() for array in arrays + outputs]
        if call.workspace_size:
            workspace = torch.empty(call.workspace_size, dtype=torch.uint8, device=device)
            addresses.append(workspace.data_ptr())
        else:
            addresses.append(0)
        call.enqueue(addresses, _raw_stream(self.number))
        return outputs

    def is_capturing(self) -> bool:
        return bool(torch.cuda.is_current_stream_capturing())
