"""Where a call's arrays live, and how a call runs there."""

import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from importlib import import_module
from operator import is_not
from typing import Any, TypeAlias

from ._library import Process, context_of
from ._plans import Call, Layout

Array: TypeAlias = Any
"""A NumPy, PyTorch or CuPy array, or any other that speaks DLPack."""

Builder: TypeAlias = Callable[..., Call]
"""Takes a context, a layout or None for each input, then the options."""

MOST_PLANS = 512
DLPACK_CUDA = 2
DLPACK_CUDA_MANAGED = 13

_is_given = partial(is_not, None)


class Place(ABC):
    """One kind of array on one device."""

    form: type | tuple[type, ...]
    """Of the arrays that `take` returns."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self.context = context_of(device)
        self._calls: dict[Hashable, Call] = {}
        self._planning = threading.Lock()

    @abstractmethod
    def take(self, array: Any) -> Any:
        """The array in this place's own form."""

    def signature(self, array: Any) -> Hashable:
        """Equal for arrays of equal layout, and quick to find. An array that `take` would change
        never has the signature of a taken one."""
        return self.layout(array) if isinstance(array, self.form) else array is None

    def layout(self, array: Any) -> Layout:
        """A place that takes a framework's own arrays overrides this."""
        layout: Layout = array.layout
        return layout

    def recipes(self, call: Call) -> list[Any]:
        """The arguments that allocate each output, for a place that works them out only once."""
        return []

    @abstractmethod
    def execute(self, call: Call, arrays: list[Any]) -> list[Any]:
        """Runs the call on arrays of this place's form, and returns its outputs likewise."""

    def give(self, outputs: list[Any], like: Array) -> list[Array]:
        """The outputs, as the kind of array that `like` is."""
        return outputs

    def is_capturing(self) -> bool:
        return False

    def run(
        self, build: Builder, arrays: Sequence[Array | None], options: tuple[Any, ...]
    ) -> list[Array]:
        if Process.forked:
            Process.use_driver()
        like = arrays[0]
        call = self._calls.get((build, options, *map(self.signature, arrays)))
        if call is None:
            arrays = [None if array is None else self.take(array) for array in arrays]
            call = self._find(build, arrays, options)
        # Only a detection plan owns device memory, which a captured graph goes on reading.
        if call.operation == "detect" and self.is_capturing():
            _captured.add(call)
        return self.give(self.execute(call, [*filter(_is_given, arrays)]), like)

    def _find(self, build: Builder, taken: Sequence[Any], options: tuple[Any, ...]) -> Call:
        key = (build, options, *map(self.signature, taken))
        call = self._calls.get(key)
        if call is None:
            call = build(
                self.context, [a if a is None else self.layout(a) for a in taken], *options
            )
            call.recipes = self.recipes(call)
            self._remember(key, call)
        return call

    def _remember(self, key: Hashable, call: Call) -> None:
        """Freeing a plan's memory would wait for the device, which a capture forbids."""
        with self._planning:
            while len(self._calls) >= MOST_PLANS and not self.is_capturing():
                del self._calls[next(iter(self._calls))]
            self._calls[key] = call


_captured: set[Call] = set()
_places: dict[tuple[str, int | str | None], Place] = {}


def gpu_of(array: Array) -> tuple[str, int] | None:
    """The module that handles a GPU's array, and the GPU's number. None for a host array."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return ("._torch", array.get_device()) if array.is_cuda else None
    cupy = sys.modules.get("cupy")
    if cupy and isinstance(array, cupy.ndarray):
        return "._cupy", array.device.id
    if hasattr(array, "__dlpack_device__"):
        kind, number = array.__dlpack_device__()
        if kind in (DLPACK_CUDA, DLPACK_CUDA_MANAGED):
            return "._dlpack", number
    return None


def run(
    build: Builder, arrays: Sequence[Array | None], options: tuple[Any, ...], device: str | None
) -> list[Array]:
    """Runs an operation where its first array is."""
    gpu = gpu_of(arrays[0])
    if gpu and device is not None and device != f"cuda:{gpu[1]}":
        raise ValueError(f"device is {device!r}, but the array is on cuda:{gpu[1]}")
    key = gpu or ("._host", device)
    place = _places.get(key)
    if place is None:
        place = _places.setdefault(key, import_module(key[0], __package__).Place(key[1]))
    return place.run(build, arrays, options)


class GpuPlace(Place):
    def __init__(self, number: int) -> None:
        super().__init__(f"cuda:{number}")
        self.number = number

    def refuse_other_gpus(self, array: Array) -> None:
        gpu = gpu_of(array)
        if gpu and gpu[1] != self.number:
            raise ValueError(f"arrays are on both cuda:{self.number} and cuda:{gpu[1]}")
