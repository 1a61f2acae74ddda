"""Device memory and timing."""

import ctypes
import os
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import topsel
from topsel._host import to_host
from topsel._library import check, context_of, ffi, lib
from topsel._owned import Owned, workspace_for
from topsel._plans import Call

COPIES = 4
"""Each timing rotates over this many copies of its input."""

Runs = Sequence[Callable[[], Any]]
"""The same work, once for each copy."""


def native(name: str) -> ctypes.CDLL:
    folder = os.environ.get("TOPSEL_BENCH_NATIVE") or Path(topsel.__file__).parents[2] / "bench"
    return ctypes.CDLL(str(Path(folder) / f"libbench_{name}.so"))


def pointer(memory: Owned | None) -> ctypes.c_void_p:
    return ctypes.c_void_p(memory.address if memory else None)


def succeed(status: int) -> None:
    if status:
        raise RuntimeError(f"a native call failed with status {status}")


def wall_time(runs: Runs, wait: Callable[[], Any]) -> float:
    """The median of calls that are each waited for, in microseconds."""
    times: list[float] = []
    while len(times) < 4 or (len(times) < 40 and sum(times) < 0.1):
        start = time.perf_counter()
        runs[len(times) % len(runs)]()
        wait()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1e6


def rounds_for(runs: Runs, wait: Callable[[], Any], seconds: float, most: int) -> int:
    """Warms the runs up, and says how many rounds of them fill about this long."""
    for _ in range(2):
        start = time.perf_counter()
        for run in runs:
            run()
        wait()
    return max(1, min(most, int(seconds / (time.perf_counter() - start))))


class Device(ABC):
    stream: int | None = None

    def __init__(self, info: topsel.Device, switches: dict[str, Any]) -> None:
        self.info, self.switches = info, switches
        self.context = context_of(info.id)
        self.is_cuda = info.id.startswith("cuda")
        self.native = native("cuda" if self.is_cuda else "opencl")

    def upload(self, array: Any) -> Owned:
        return Owned.upload(self.context, *to_host(array))

    def scratch(self, size: int) -> Owned:
        return workspace_for(self.context, size)

    def wait(self) -> None:
        succeed(self.native.bench_wait())
        check(lib.topsel_wait(self.context, ffi.NULL))

    @abstractmethod
    def time(self, runs: Runs) -> float:
        """Microseconds for one run."""

    def floor_runs(self, sources: Sequence[Owned], size: int, target: Owned | None) -> Runs:
        """A plain kernel that reads the first bytes of a buffer, and copies them to any target."""
        rest = pointer(target), ctypes.c_size_t(size), self.info.compute_units, not self.info.is_gpu
        return [partial(self.native.bench_floor, pointer(s), *rest) for s in sources]

    def floor(self, sources: Sequence[Owned], size: int, copy: bool) -> float:
        target = self.scratch(size) if copy else None
        return self.time(self.floor_runs(sources, size, target))

    def bind(self, call: Call, inputs: Sequence[Owned]) -> tuple[Callable[[], Any], list[Owned]]:
        """Runs the call once. Returns its outputs, after the bare C call that repeats it for as
        long as `call` lives."""
        if self.switches:
            call.options.switches = self.switches
            call.make_plan(self.context, call.options)
        outputs = [Owned(self.context, layout) for layout in call.outputs]
        workspace = call.hold(self.scratch(call.workspace_size))
        call.hold((inputs, outputs))
        call.enqueue([each.address for each in (*inputs, *outputs, workspace)], self.stream)
        self.wait()
        stream = ffi.NULL if self.stream is None else call.stream
        return partial(call.run, call.plan, call.args, call.workspace[0], stream), outputs


class Cuda(Device):
    def __init__(self, info: topsel.Device, switches: dict[str, Any]) -> None:
        super().__init__(info, switches)
        self.native.bench_open.restype = ctypes.c_void_p
        self.stream = self.native.bench_open(int(info.id.split(":")[1]))

    def time(self, runs: Runs) -> float:
        rounds = rounds_for(runs, self.wait, 0.002, 10)
        microseconds = ctypes.c_double()
        succeed(self.native.bench_capture())
        statuses = [run() for run in [*runs] * rounds]
        succeed(self.native.bench_replay(7, ctypes.byref(microseconds)))
        succeed(max(statuses))
        return microseconds.value / (rounds * len(runs))


class OpenCL(Device):
    def __init__(self, info: topsel.Device, switches: dict[str, Any]) -> None:
        super().__init__(info, switches)
        sample = self.scratch(16)
        succeed(self.native.bench_open(pointer(sample)))

    def time(self, runs: Runs) -> float:
        batch = [*runs] * rounds_for(runs, self.wait, 0.1, 100 // len(runs))
        times = []
        for _ in range(3):
            start = time.perf_counter()
            statuses = [run() for run in batch]
            self.wait()
            times.append(time.perf_counter() - start)
            succeed(max(statuses, key=abs))
        return statistics.median(times) * 1e6 / len(batch)


def open_device(name: str, switches: dict[str, Any]) -> Device:
    context_of(name)
    info = next(device for device in topsel.devices() if device.id == name)
    return (Cuda if name.startswith("cuda") else OpenCL)(info, switches)
