"""Host arrays, copied to the device and back."""

import sys
from typing import Any, NamedTuple

import numpy as np

from . import _place
from ._owned import Owned, workspace_for
from ._plans import Call, Layout


class HostArray(NamedTuple):
    layout: Layout
    data: Any


def is_torch(array: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def to_host(array: Any) -> HostArray:
    """A dense NumPy array with the same elements. bfloat16 travels as its bits."""
    if is_torch(array):
        torch = sys.modules["torch"]
        if array.dtype == torch.bfloat16:
            bits = to_host(array.detach().resolve_neg().view(torch.int16))
            return HostArray(bits.layout._replace(dtype="bfloat16"), bits.data)
        array = array.numpy(force=True)
    elif hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        array = np.from_dlpack(array)
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; pass array.filled(...)")
    data = np.asarray(array)
    if data.dtype.kind not in "biufc" and data.dtype.name != "bfloat16":
        raise TypeError(f"an array of numbers is needed, not one of dtype {data.dtype}")
    data = data.astype(data.dtype.newbyteorder("="), order="C", copy=False)
    return HostArray(Layout.dense(data.dtype.name, data.shape, data.itemsize), data)


def from_host(result: HostArray, like: Any) -> Any:
    dtype = result.layout.dtype
    if is_torch(like):
        torch = sys.modules["torch"]
        if dtype == "bfloat16":
            return torch.from_numpy(result.data.view("int16")).view(torch.bfloat16)
        return torch.from_numpy(result.data.view(dtype))
    data = result.data.view(dtype)
    return (
        like.__array_namespace__().asarray(data) if hasattr(like, "__array_namespace__") else data
    )


class Place(_place.Place):
    form = HostArray

    def take(self, array: Any) -> Any:
        if _place.gpu_of(array):
            raise ValueError("the first array is on the host, but a later one is on a GPU")
        return to_host(array)

    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        inputs = [Owned.upload(self.context, *array) for array in arrays]
        outputs = [Owned(self.context, layout) for layout in call.outputs]
        workspace = workspace_for(self.context, call.workspace_size)
        call.enqueue([each.address for each in (*inputs, *outputs, workspace)], None)
        return [HostArray(output.layout, output.download()) for output in outputs]

    def give(self, outputs: list[Any], like: Any) -> list[Any]:
        return [from_host(output, like) for output in outputs]
