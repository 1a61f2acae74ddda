"""Where a call's arrays live, and the plans that are kept for them."""

import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

from ._layout import Layout
from ._library import context_of
from ._plans import Call

Array: TypeAlias = Any
"""A NumPy, PyTorch or CuPy array, or any other that speaks DLPack."""

Builder: TypeAlias = Callable[..., Call]
"""Takes a context, a layout or None for each input, then the options."""

MOST_PLANS = 512
DLPACK_CUDA = 2
DLPACK_CUDA_MANAGED = 13


class Place(ABC):
    """One kind of array on one device. In every list of inputs, None is an absent one."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self.context = context_of(device)
        self.calls: dict[Hashable, Call] = {}
        """By builder, options and signature."""
        self._planning = threading.Lock()

    @abstractmethod
    def take(self, array: Array) -> Any:
        """The array in this place's own form."""

    def layout(self, array: Any) -> Layout:
        layout: Layout = array.layout
        return layout

    def signature(self, arrays: Sequence[Any]) -> Hashable:
        """Equal for taken arrays of equal layouts."""
        return tuple(self._layouts(arrays))

    @abstractmethod
    def execute(self, call: Call, arrays: Sequence[Any]) -> list[Any]:
        """Runs the call on taken arrays."""

    def give(self, outputs: list[Any], like: Array) -> list[Array]:
        """What `execute` returned, as the kind of array that `like` is."""
        return outputs

    def is_capturing(self) -> bool:
        return False

    def plan(self, build: Builder, arrays: Sequence[Any], options: tuple[Any, ...]) -> Call:
        return build(self.context, self._layouts(arrays), *options)

    def run(self, build: Builder, arrays: Sequence[Array], options: tuple[Any, ...]) -> list[Array]:
        taken = [None if array is None else self.take(array) for array in arrays]
        key = (build, options, self.signature(taken))
        call = self.calls.get(key)
        if call is None:
            call = self.plan(build, taken, options)
            self._remember(key, call)
        return self.give(self.execute(call, taken), arrays[0])

    def _layouts(self, arrays: Sequence[Any]) -> list[Layout | None]:
        return [None if array is None else self.layout(array) for array in arrays]

    def _remember(self, key: Hashable, call: Call) -> None:
        """Freeing a plan's memory would wait for the device, which a capture forbids."""
        with self._planning:
            while len(self.calls) >= MOST_PLANS and not self.is_capturing():
                del self.calls[next(iter(self.calls))]
            self.calls[key] = call


class GpuPlace(Place):
    def __init__(self, number: int) -> None:
        super().__init__(f"cuda:{number}")
        self.number = number

    def refuse_other_gpus(self, array: Array) -> None:
        gpu = gpu_of(array)
        if gpu and gpu[1] != self.number:
            raise ValueError(f"arrays are on both cuda:{self.number} and cuda:{gpu[1]}")


def gpu_of(array: Array) -> tuple[str, int] | None:
    """The kind of a GPU's array, and the GPU's number. None for a host array."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return ("torch", array.get_device()) if array.is_cuda else None
    cupy = sys.modules.get("cupy")
    if cupy and isinstance(array, cupy.ndarray):
        return "cupy", array.device.id
    if hasattr(array, "__dlpack_device__"):
        kind, number = array.__dlpack_device__()
        if kind in (DLPACK_CUDA, DLPACK_CUDA_MANAGED):
            return "dlpack", number
    return None
