"""Timing PyTorch and torchvision, where they are installed."""

import statistics
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .devices import COPIES, Device, rounds_for, wall_time

torch: Any = find_spec("torch") and import_module("torch")
torchvision: Any = find_spec("torchvision") and import_module("torchvision")


def where(device: Device) -> str | None:
    """torch's name for the same hardware, if torch is there and has one."""
    if not torch or (device.is_cuda and not torch.cuda.is_available()):
        return None
    return device.info.id if device.is_cuda else (None if device.info.is_gpu else "cpu")


def tensor(array: Any, place: str) -> Any:
    """torch ranks no wide unsigned type, so those go as signed."""
    name = array.dtype.name if array.itemsize == 1 else array.dtype.name.removeprefix("u")
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, name)).to(place)


def graph_time(runs: list[Callable[[], Any]]) -> float:
    rounds = rounds_for(runs, torch.cuda.synchronize, 0.002, 10)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for run in runs * rounds:
            run()
        graph.capture_end()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times = []
    for _ in range(3):
        graph.replay()
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    del graph
    torch.cuda.empty_cache()
    return float(statistics.median(times)) * 1e3 / (rounds * len(runs))


def time_torch(
    name: str,
    function: Callable[..., Any],
    arrays: list[Any],
    place: str,
    synchronises: bool = False,
) -> tuple[str, float]:
    first = [tensor(array, place) for array in arrays]
    runs: list[Callable[[], Any]] = [
        partial(function, *(t.clone() for t in first)) for _ in range(COPIES)
    ]
    if place == "cpu":
        return name, wall_time(runs, lambda: None)
    with torch.cuda.device(place):
        if synchronises:
            return f"{name} wall", wall_time(runs, torch.cuda.synchronize)
        return name, graph_time(runs)
