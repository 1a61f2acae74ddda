"""Host-side costs: what Python adds to a call, and how long a first run takes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .boxes import Nms, Pillars, Yolo
from .case import Case, Result
from .devices import Device, open_device
from .ranking import TopK
from .sorting import Sort
from .torch_peers import tensor, torch

CALLS: list[Case] = [TopK((64, 6144), 768), Sort((1, 1024)), Nms(1000, 30), Yolo(1, 300, 20)]
FIRST_RUNS: list[Case] = [TopK((64, 131072), 50), Pillars(216, 248, 40)]


def host_time(run: Callable[[], Any], wait: Callable[[], Any]) -> float:
    """Batches are short enough that the driver's queue never fills."""
    times: list[float] = []
    deadline = time.perf_counter() + 0.05
    while len(times) < 3 or (len(times) < 30 and time.perf_counter() < deadline):
        wait()
        start = time.perf_counter()
        for _ in range(20):
            run()
        times.append((time.perf_counter() - start) / 20)
    return statistics.median(times) * 1e6


def frameworks(device: Device) -> Iterator[tuple[str, Callable[[Any], Any], Callable[[], Any]]]:
    """The name of each that is installed, how it uploads, and how it waits."""
    if torch and torch.cuda.is_available():
        yield (
            "torch",
            lambda array: tensor(array, device.info.id),
            torch.cuda.synchronize,
        )
    if find_spec("cupy"):
        cupy = import_module("cupy")
        yield "CuPy", cupy.asarray, cupy.cuda.runtime.deviceSynchronize


def python_calls(table: str, case: Case, device: Device) -> Iterator[Result]:
    """The floor is the C call's host time, and the target is 15 microseconds above it. CuPy has
    no bfloat16."""
    inputs = case.make_inputs()
    resident, function = case.upload(device, inputs), case.python_call()
    planned = case.plan(device.context, [each.layout for each in resident])
    run = device.bind(planned, resident)[0]
    for name, upload, wait in frameworks(device):
        if name == "CuPy" and inputs[0].dtype.name == "bfloat16":
            continue
        call = partial(function, *map(upload, inputs))
        call()
        floor, took = host_time(run, device.wait), host_time(call, wait)
        label = f"{name}: {case.name}"
        yield Result(table, label, device.info.id, took, floor, {}, floor + 15, 0, 0, [])


def first_runs(device: Device) -> Iterator[Result]:
    """Each is a new process. On OpenCL, the first of two has every kernel cache empty,
    the driver's too, and fills them for the second."""
    targets = (
        {"first run": 50e3}
        if device.is_cuda
        else {"first run, cold": 15e6, "first run, warm": 0.5e6}
    )
    for index, case in enumerate(FIRST_RUNS):
        with tempfile.TemporaryDirectory() as folder:
            caches = dict.fromkeys(
                ("TOPSEL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"), folder
            )
            command = [sys.executable, "-m", __name__, device.info.id, str(index)]
            for name, target in targets.items():
                took = float(subprocess.check_output(command, env=os.environ | caches))
                yield Result(
                    "latency", f"{name}: {case.name}", device.info.id, took, 0, {}, target, 0, 0, []
                )


def print_first_run(name: str, case: Case) -> None:
    device = open_device(name, {})
    resident = case.upload(device, case.make_inputs())
    start = time.perf_counter()
    device.bind(case.plan(device.context, [each.layout for each in resident]), resident)
    print((time.perf_counter() - start) * 1e6)


if __name__ == "__main__":
    print_first_run(sys.argv[1], FIRST_RUNS[int(sys.argv[2])])
