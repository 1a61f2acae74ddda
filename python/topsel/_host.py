"""Host arrays, copied to the device and back."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._layout import Layout
from ._owned import Owned, run_owned
from ._place import Array, Place, gpu_of
from ._plans import Call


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


def from_host(opaque: Any, dtype: str, like: Array) -> Array:
    if is_torch(like):
        torch = sys.modules["torch"]
        if dtype == "bfloat16":
            return torch.from_numpy(opaque.view("int16")).view(torch.bfloat16)
        return torch.from_numpy(opaque.view(dtype))
    data = opaque.view(dtype)
    return (
        like.__array_namespace__().asarray(data) if hasattr(like, "__array_namespace__") else data
    )


class HostPlace(Place):
    def take(self, array: Array) -> HostArray:
        if gpu_of(array):
            raise ValueError("the first array is on the host, but a later one is on a GPU")
        return to_host(array)

    def execute(self, call: Call, arrays: Sequence[Any]) -> list[Any]:
        inputs = [Owned.upload(self.context, *array) for array in arrays if array is not None]
        return run_owned(self.context, call, inputs)

    def give(self, outputs: list[Any], like: Array) -> list[Array]:
        return [from_host(output.download(), output.layout.dtype, like) for output in outputs]
