"""Sends each call to the place of its first array."""

import os
from collections.abc import Sequence
from typing import Any

from ._dlpack import DLPackPlace
from ._framework import FrameworkPlace
from ._host import HostPlace
from ._library import Process
from ._place import Array, Builder, Place, gpu_of

_places: dict[tuple[str, int | str | None], Place] = {}

_latest: dict[type, FrameworkPlace] = {}
"""Where each type of array last ran. Only a guess, which a signature confirms."""

# A forked child must get as far as `place_of`, which refuses it.
os.register_at_fork(after_in_child=_latest.clear)


def run(
    build: Builder, arrays: Sequence[Array | None], options: tuple[Any, ...], device: str | None
) -> list[Array]:
    """Runs an operation where its first array is."""
    guess = _latest.get(type(arrays[0]))
    if guess is not None and (device is None or device == guess.device):
        call = guess.calls.get((build, options, guess.signature(arrays)))
        if call is not None:
            return guess.execute(call, arrays)
    place = place_of(arrays[0], device)
    if isinstance(place, FrameworkPlace):
        _latest[type(arrays[0])] = place
    return place.run(build, arrays, options)


def place_of(array: Array, device: str | None) -> Place:
    Process.use_driver()
    gpu = gpu_of(array)
    if gpu and device is not None and device != f"cuda:{gpu[1]}":
        raise ValueError(f"device is {device!r}, but the array is on cuda:{gpu[1]}")
    key = gpu or ("host", device)
    if key not in _places:
        _places.setdefault(key, new_gpu_place(*gpu) if gpu else HostPlace(device))
    return _places[key]


def new_gpu_place(kind: str, number: int) -> Place:
    """A framework's module is imported only once its arrays appear."""
    if kind == "torch":
        from ._torch import TorchPlace

        return TorchPlace(number)
    if kind == "cupy":
        from ._cupy import CuPyPlace

        return CuPyPlace(number)
    return DLPackPlace(number)
