"""What every benchmark case has, and how one is measured."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from topsel._library import lib, text
from topsel._owned import Owned
from topsel._plans import Call

from .devices import COPIES, Device, Runs

Copies = list[list[Owned]]
"""The inputs, once for each copy."""


def shrink(rng: np.random.Generator, sizes: Sequence[int]) -> list[int]:
    chosen = int(rng.choice([i for i, size in enumerate(sizes) if size > 1] or [0]))
    return [size - (i == chosen) * (size // 5 or size > 1) for i, size in enumerate(sizes)]


@dataclass
class Result:
    table: str
    case: str
    device: str
    time: float
    """Like the other times, in microseconds."""
    floor: float
    peers: dict[str, float]
    """A name that ends in "wall" was timed by the wall clock, since it synchronises."""
    target: float | None
    launches: int
    workspace: int
    strategies: list[str]

    @property
    def best_peer(self) -> tuple[str, float] | None:
        return min(self.peers.items(), key=lambda peer: peer[1], default=None)

    @property
    def shortfall(self) -> float:
        """Above 1 is too slow. Without a target, the best peer's time is the one to beat."""
        goal = self.target or (self.best_peer or ("", 0))[1]
        return self.time / goal if goal else 0


@dataclass(kw_only=True)
class Case(ABC):
    target: float | None = None
    """On an H100 with CUDA."""
    seed: int = 0
    baseline: "Case | None" = field(default=None, repr=False)
    """An easier case, of which this one may take `allowance` times as long."""
    allowance: float = 3

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def make_inputs(self) -> list[Any]:
        """Host arrays. The floor is found from the first."""

    @abstractmethod
    def plan(self, context: Any, layouts: list[Any]) -> Call: ...

    @abstractmethod
    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool: ...

    @abstractmethod
    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]: ...

    @abstractmethod
    def python_call(self) -> Callable[..., Any]:
        """The same through the package, on a framework's arrays."""

    @abstractmethod
    def smaller(self, rng: np.random.Generator) -> "Case":
        """The same with one size cut by up to a fifth."""

    def time(self, device: Device, runs: Runs) -> float:
        return device.time(runs)

    def time_floor(self, device: Device, copies: Copies) -> float:
        return device.floor([copy[0] for copy in copies], copies[0][0].layout.span, copy=False)

    def upload(self, device: Device, inputs: list[Any]) -> list[Owned]:
        return [device.upload(array) for array in inputs]


def measure(
    table: str, case: Case, devices: Sequence[Device], with_peers: bool
) -> Iterator[Result]:
    inputs = case.make_inputs()
    for device in devices:
        copies = [case.upload(device, inputs) for _ in range(COPIES)]
        calls = [case.plan(device.context, [each.layout for each in copy]) for copy in copies]
        runs: list[Callable[[], Any]] = []
        for call, copy in zip(calls, copies, strict=True):
            run, outputs = device.bind(call, copy)
            runs.append(run)
        if not case.verify(
            call, inputs, [out.download().view(out.layout.dtype) for out in outputs]
        ):
            raise RuntimeError(f"{case.name} is wrong on {device.info.id}")
        lines = text(lib.topsel_plan_describe(call.plan)).splitlines()
        yield Result(
            table,
            case.name,
            device.info.id,
            case.time(device, runs),
            case.time_floor(device, copies),
            dict(case.time_peers(device, inputs, copies)) if with_peers else {},
            case.target if device.is_cuda and "H100" in device.info.name else None,
            sum(line.startswith("launch") for line in lines),
            call.workspace_size,
            [line.split()[1][:-1] for line in lines if line.startswith("strategy")],
        )
