"""Cases of top-k and gather."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import topsel
from topsel import _calls
from topsel._library import ffi
from topsel._owned import Owned
from topsel._plans import Call

from .case import Case, Copies, shrink
from .devices import Device, pointer, succeed
from .keys import comparable, describe, make_keys
from .torch_peers import time_torch, where


def with_scratch(device: Device, function: Any, *arguments: Any) -> Callable[[], Any]:
    """A CUB call, with the scratch memory that it asks for."""
    size = ctypes.c_size_t()
    plain = [pointer(each) if isinstance(each, Owned) else each for each in arguments]
    succeed(function(None, ctypes.byref(size), *plain))
    scratch = device.scratch(size.value)
    return lambda: function(pointer(scratch), ctypes.byref(size), *plain)


def upload_keys(device: Device, inputs: list[Any], pattern: str) -> list[Owned]:
    """Unaligned keys follow one more, which the call's offset must pass over."""
    keys, *rest = inputs
    flat = keys.ravel()
    uploaded = device.upload(np.concatenate([flat[:1], flat]) if pattern == "unaligned" else keys)
    uploaded.layout = uploaded.layout.like(keys.shape)
    return [uploaded, *map(device.upload, rest)]


def falls(values: Any, indices: Any) -> bool:
    """Whether each row falls, with ties in rising order of index."""
    before, after = values[..., :-1], values[..., 1:]
    return bool(((before > after) | (before == after) & (np.diff(indices) > 0)).all())


@dataclass
class TopK(Case):
    shape: tuple[int, ...]
    k: int
    axis: int = -1
    dtype: str = "float32"
    pattern: str = "normal"
    is_sorted: bool = True
    bounds: tuple[int, ...] | None = None
    """The plan's shape, if it is larger than the run's."""

    @property
    def name(self) -> str:
        axis = "" if self.axis == -1 else f", axis {self.axis}"
        order = "" if self.is_sorted else ", unsorted"
        plan = f", planned for {describe(self.bounds, 'float32', 'normal')}" if self.bounds else ""
        keys = describe(self.shape, self.dtype, self.pattern)
        return f"top-k {keys}{axis}, k {self.k}{order}{plan}"

    def make_inputs(self) -> list[Any]:
        return [make_keys(self.shape, self.dtype, self.pattern, self.seed, self.axis)]

    def upload(self, device: Device, inputs: list[Any]) -> list[Owned]:
        return upload_keys(device, inputs, self.pattern)

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        call = _calls.topk(
            context, [*layouts, None, None], self.k, self.axis, True, self.is_sorted, "int32"
        )
        call.args.input.buffer.offset = layouts[0].itemsize * (self.pattern == "unaligned")
        if self.bounds:
            call.args.shape = call.hold(ffi.new("int64_t[]", self.shape))
            call.options.input.shape, call.options.input.strides = self.bounds, ffi.NULL
            call.make_plan(context, call.options)
        return call

    def python_call(self) -> Callable[..., Any]:
        return lambda x: topsel.topk(x, self.k, self.axis, sorted=self.is_sorted)

    def smaller(self, rng: np.random.Generator) -> Case:
        *shape, k = shrink(rng, [*self.shape, self.k])
        return replace(self, shape=tuple(shape), k=min(k, shape[self.axis]))

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        """The results are distinct elements in order, and exactly k elements reach the last."""
        keys, values, indices = (
            np.moveaxis(comparable(a), self.axis, -1) for a in inputs + outputs
        )
        if not self.is_sorted:
            order = np.lexsort((-indices, values))[..., ::-1]
            values, indices = (np.take_along_axis(a, order, -1) for a in (values, indices))
        last, positions = values[..., -1:], np.arange(keys.shape[-1], dtype=np.int32)
        reaching = np.count_nonzero(
            (keys > last) | (keys == last) & (positions <= indices[..., -1:])
        )
        found = np.take_along_axis(keys, indices, -1)
        return reaching == indices.size and np.array_equal(found, values) and falls(values, indices)

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        k, axis, is_sorted = self.k, self.axis, self.is_sorted
        if place := where(device):
            yield time_torch("torch", lambda x: x.topk(k, axis, sorted=is_sorted), inputs, place)
        if place and axis != -1:
            yield time_torch(
                "torch transposed",
                lambda x: x.transpose(axis, -1).contiguous().topk(k),
                inputs,
                place,
            )
        one_row = inputs[0].size == self.shape[axis] and self.dtype == "float32"
        if one_row and not is_sorted and hasattr(device.native, "bench_cub_topk"):
            outputs = device.scratch(4 * k), device.scratch(4 * k)
            topk = partial(with_scratch, device, device.native.bench_cub_topk)
            yield (
                "CUB",
                device.time([topk(keys, *outputs, inputs[0].size, k) for (keys,) in copies]),
            )


@dataclass
class Gather(Case):
    batch: int
    rows: int
    picks: int
    row_bytes: int

    @property
    def name(self) -> str:
        return f"gather {self.batch} x {self.picks} of {self.rows} rows of {self.row_bytes} bytes"

    def make_inputs(self) -> list[Any]:
        table = make_keys((self.batch, self.rows, self.row_bytes), "uint8", "normal", self.seed)
        order = make_keys((self.batch, self.rows), "float32", "normal", self.seed).argsort()
        return [table, order[:, : self.picks].astype(np.int32)]

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        return _calls.gather(context, layouts)

    def python_call(self) -> Callable[..., Any]:
        return topsel.gather

    def smaller(self, rng: np.random.Generator) -> Case:
        batch, picks, row_bytes = shrink(rng, [self.batch, self.picks, self.row_bytes])
        return replace(self, batch=batch, picks=picks, row_bytes=row_bytes)

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        return np.array_equal(inputs[0][np.arange(self.batch)[:, None], inputs[1]], outputs[0])

    def time_floor(self, device: Device, copies: Copies) -> float:
        size = self.batch * self.picks * self.row_bytes
        return device.floor([copy[0] for copy in copies], size, copy=True)

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        if place := where(device):
            rows = inputs[1] + np.arange(self.batch)[:, None] * self.rows
            arrays = [inputs[0].reshape(-1, self.row_bytes), rows.ravel()]
            yield time_torch("torch", lambda x, picks: x.index_select(0, picks), arrays, place)
