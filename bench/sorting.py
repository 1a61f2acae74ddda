"""Cases of the sort."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import topsel
from topsel import _calls
from topsel._owned import Owned
from topsel._plans import Call

from .case import Case, Copies, shrink
from .devices import Device, pointer, wall_time
from .keys import comparable, describe, make_keys
from .ranking import upload_keys, with_scratch
from .torch_peers import time_torch, where

CUB_WHOLE, CUB_SEGMENTED_RADIX, CUB_SEGMENTED = range(3)


def sort_by_segment(keys: Any, segments: Any) -> Any:
    """torch has no segments, so it sorts by key and then by segment."""
    ordered, positions = keys.sort(stable=True)
    order = segments[positions].sort(stable=True).indices
    return ordered.gather(-1, order), positions.gather(-1, order)


@dataclass
class Sort(Case):
    """Each key carries its position as a 32-bit value."""

    shape: tuple[int, int]
    dtype: str = "float32"
    pattern: str = "normal"
    segments: int = 0
    """Of uneven lengths, in a single row. A third of them are empty."""
    lopsided: bool = False
    """The first segment has half the keys."""

    @property
    def name(self) -> str:
        ragged = f", {self.segments} segments" if self.segments else ""
        lopsided = ", one with half" if self.lopsided else ""
        return f"sort {describe(self.shape, self.dtype, self.pattern)}{ragged}{lopsided}"

    def offsets(self) -> Any:
        rows, n = self.shape
        if not self.segments:
            return np.arange(rows + 1, dtype=np.int32) * n
        rng, first = np.random.default_rng(self.seed), n // 2 if self.lopsided else 0
        cuts = rng.integers(first, n, self.segments - 1)
        cuts[:1], cuts[2::3] = first or cuts[:1], cuts[1:-1:3]
        return np.concatenate([[0], np.sort(cuts), [n]]).astype(np.int32)

    def segment_of_each(self) -> Any:
        lengths = np.diff(self.offsets())
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def make_inputs(self) -> list[Any]:
        positions = np.tile(np.arange(self.shape[1], dtype=np.int32), (self.shape[0], 1))
        keys = make_keys(self.shape, self.dtype, self.pattern, self.seed)
        return [keys, positions, self.offsets()] if self.segments else [keys, positions]

    def upload(self, device: Device, inputs: list[Any]) -> list[Owned]:
        return upload_keys(device, inputs, self.pattern)

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        call = _calls.sort(context, [*layouts, None][:3], -1, False)
        call.args.keys.buffer.offset = layouts[0].itemsize * (self.pattern == "unaligned")
        return call

    def python_call(self) -> Callable[..., Any]:
        return lambda keys, values, offsets=None: topsel.sort(keys, values=values, offsets=offsets)

    def smaller(self, rng: np.random.Generator) -> Case:
        rows, n = shrink(rng, self.shape)
        return replace(self, shape=(rows, n))

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        keys, ordered, positions = comparable(inputs[0]), comparable(outputs[0]), outputs[1]
        before, after = ordered[:, :-1], ordered[:, 1:]
        rises = (before < after) | (before == after) & (np.diff(positions) > 0)
        if self.segments:
            segments = self.segment_of_each()
            rises = (rises | (np.diff(segments) > 0)) & np.array_equal(
                segments[positions[0]], segments
            )
        return bool(rises.all()) and np.array_equal(
            np.take_along_axis(keys, positions, -1), ordered
        )

    def time_floor(self, device: Device, copies: Copies) -> float:
        sources = [[copy[i] for copy in copies] for i in range(2)]
        return sum(device.floor(each, each[0].layout.span, copy=True) for each in sources)

    def time_cub(self, device: Device, keys: Any, copies: Copies) -> Iterator[tuple[str, float]]:
        ordered, moved = device.scratch(keys.nbytes), device.scratch(4 * keys.size)
        offsets = self.offsets()
        rest = keys.size, len(offsets) - 1, device.upload(offsets)
        for method in (CUB_WHOLE,) if len(offsets) == 2 else (CUB_SEGMENTED_RADIX, CUB_SEGMENTED):
            sort = partial(with_scratch, device, partial(device.native.bench_cub_sort, method))
            runs = [sort(keys.itemsize, copy[0], ordered, copy[1], moved, *rest) for copy in copies]
            if method == CUB_SEGMENTED:
                yield "CUB wall", wall_time(runs, device.wait)
            else:
                yield "CUB", device.time(runs)

    def time_boost(self, device: Device, keys: Any, copies: Copies) -> float:
        ordered, moved = device.scratch(keys.nbytes), device.scratch(4 * keys.size)
        ends = pointer(ordered), pointer(moved), ctypes.c_size_t(keys.size)
        boost = device.native.bench_boost_sort
        return device.time([partial(boost, *map(pointer, copy), *ends) for copy in copies])

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        keys, place = inputs[0], where(device)
        if place and self.segments:
            yield time_torch("torch", sort_by_segment, [keys, self.segment_of_each()], place)
        elif place:
            yield time_torch("torch", lambda x: x.sort(stable=True), [keys], place)
        if device.is_cuda and self.dtype in ("float32", "uint64"):
            yield from self.time_cub(device, keys, copies)
        is_one_row = self.shape[0] == 1 and not self.segments
        if hasattr(device.native, "bench_boost_sort") and is_one_row and self.dtype == "float32":
            yield "Boost.Compute", self.time_boost(device, keys, copies)
