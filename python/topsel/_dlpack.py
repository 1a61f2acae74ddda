"""Any other CUDA array, through DLPack. Each call waits for its result."""

import ctypes
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._host import to_host
from ._layout import Layout
from ._library import ffi
from ._owned import Owned, run_owned
from ._place import DLPACK_CUDA, Array, GpuPlace, gpu_of
from ._plans import Call

KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
BFLOAT = 4
# topsel's stream is a blocking one, so it follows whatever the legacy default stream waits for.
LEGACY_STREAM = 1

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: Any) -> Any:
    name = _capsule_name(capsule)
    pointer = _capsule_pointer(capsule, name)
    if name == b"dltensor_versioned":
        return ffi.cast("DLManagedTensorVersioned *", pointer).tensor
    return ffi.cast("DLTensor *", pointer)


class Borrowed:
    """The capsule is never consumed, so dropping it hands the memory back."""

    def __init__(self, array: Any) -> None:
        self.capsule = array.__dlpack__(stream=LEGACY_STREAM)
        tensor = tensor_in(self.capsule)
        if tensor.code not in KINDS or tensor.lanes != 1 or tensor.bits % 8:
            raise TypeError(f"DLPack type {tensor.code} of {tensor.bits} bits is not supported")
        kind = KINDS[tensor.code]
        shape = [tensor.shape[d] for d in range(tensor.ndim)]
        dtype = kind if kind == "bool" else f"{kind}{tensor.bits}"
        self.layout = Layout.dense(dtype, shape, tensor.bits // 8)
        if tensor.strides:
            self.layout = self.layout._replace(strides=tuple(tensor.strides[0 : tensor.ndim]))
        self.address: int = tensor.data + tensor.byte_offset


class Exported:
    """A finished result, for any consumer of DLPack."""

    def __init__(self, memory: Owned, number: int) -> None:
        self._memory, self._number = memory, number
        self.shape, self.dtype = memory.layout.shape, memory.layout.dtype

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._number

    def __dlpack__(self, **_: Any) -> Any:
        """NumPy makes the capsule and owns its lifetime, from an array that it never reads."""
        is_bfloat = self.dtype == "bfloat16"
        interface = {
            "version": 3,
            "shape": self.shape,
            "typestr": np.dtype("uint16" if is_bfloat else self.dtype).str,
            "data": (self._memory.address or 256, False),
        }
        stand_in = np.asarray(SimpleNamespace(__array_interface__=interface, owner=self._memory))
        capsule = stand_in.__dlpack__()
        tensor = tensor_in(capsule)
        tensor.data = self._memory.address
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        tensor.code = BFLOAT if is_bfloat else tensor.code
        return capsule

    def __int__(self) -> int:
        return int(self._memory.download().view(self.dtype))

    def __getitem__(self, front: slice) -> "Exported":
        """The first rows, which is all that NMS needs of slicing."""
        rows = range(self.shape[0])[front]
        if rows.start or rows.step != 1:
            raise IndexError("only [:count] is supported; convert with from_dlpack first")
        shorter = Exported(self._memory, self._number)
        shorter.shape = (len(rows), *self.shape[1:])
        return shorter


class DLPackPlace(GpuPlace):
    def take(self, array: Array) -> Borrowed | Owned:
        self.refuse_other_gpus(array)
        return Borrowed(array) if gpu_of(array) else Owned.upload(self.context, *to_host(array))

    def execute(self, call: Call, arrays: Sequence[Any]) -> list[Any]:
        return [Exported(output, self.number) for output in run_owned(self.context, call, arrays)]

    def give(self, outputs: list[Any], like: Array) -> list[Array]:
        if not hasattr(like, "__array_namespace__"):
            return outputs
        return [like.__array_namespace__().from_dlpack(output) for output in outputs]
