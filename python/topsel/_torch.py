"""PyTorch's CUDA tensors."""

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor

from ._framework import FrameworkPlace, Memory, Workspace
from ._layout import Layout, dtype_name
from ._place import Array
from ._script import Script, Variable

# The public forms of the `_C` calls take microseconds each; torch's own compiler uses these too.
_empty = torch._C._dynamo.guards._empty_strided_cuda  # type: ignore[attr-defined]


class TorchPlace(FrameworkPlace):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.address_of = Tensor.data_ptr
        self.current_device = torch._C._cuda_getDevice
        self.current_stream = torch._C._cuda_getCurrentRawStream
        self.using_device = torch.cuda.device

    def take(self, array: Array) -> Tensor:
        tensor: Tensor = array
        if not isinstance(array, Tensor) or array.get_device() != self.number:
            self.refuse_other_gpus(array)
            tensor = torch.as_tensor(array, device=self.device)
        return (
            tensor.resolve_neg().resolve_conj() if tensor.is_neg() or tensor.is_conj() else tensor
        )

    def layout(self, array: Tensor) -> Layout:
        shape = tuple(array.shape)
        return Layout(dtype_name(array.dtype), array.element_size(), shape, array.stride())

    def signature(self, arrays: Sequence[Any]) -> Hashable:
        found: tuple[Any, ...] = ()
        for array in arrays:
            if array is None or not isinstance(array, Tensor):
                found += (array is None,)
            else:
                dtype = array.dtype
                is_lazy = array.is_neg() or (dtype.is_complex and array.is_conj())
                found += (dtype, array.shape, array.stride(), array.get_device(), is_lazy)
        return found

    def record_memory(self, script: Script, outputs: Sequence[Layout]) -> list[Memory]:
        """A tensor each: an operator's outputs may not be views of one, which save little."""
        tensors = [
            script.call(_empty, each.shape, each.strides, getattr(torch, each.dtype))
            for each in outputs
        ]
        return [Memory(tensor, script.call(self.address_of, tensor)) for tensor in tensors]

    def record_array(self, script: Script, owner: Variable, layout: Layout) -> Variable:
        return owner

    def new_workspace(self, size: int) -> Workspace:
        memory = _empty((size,), (1,), torch.uint8)
        return size, memory.data_ptr(), memory

    def is_capturing(self) -> bool:
        return torch._C._cuda_isCurrentStreamCapturing()
