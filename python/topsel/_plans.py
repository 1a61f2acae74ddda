"""A plan with its arguments filled in, but for the addresses."""

import threading
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from ._library import TYPES, Process, check, ffi, lib, new


class Layout(NamedTuple):
    """A tensor without its memory. Strides count elements."""

    dtype: str
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def dense(cls, dtype: str, shape: Sequence[int], itemsize: int = 0) -> "Layout":
        strides = tuple(prod(shape[d + 1 :]) for d in range(len(shape)))
        return cls(dtype, itemsize or lib.topsel_type_size(TYPES[dtype]), tuple(shape), strides)

    def like(self, shape: Sequence[int]) -> "Layout":
        return Layout.dense(self.dtype, shape, self.itemsize)

    @property
    def span(self) -> int:
        """Bytes from the lowest element to the end of the highest."""
        reach = sum(
            (size - 1) * abs(step) for size, step in zip(self.shape, self.strides, strict=True)
        )
        return (reach + 1) * self.itemsize if all(self.shape) else 0

    @property
    def origin(self) -> int:
        """Bytes from the lowest element to element zero."""
        steps = zip(self.shape, self.strides, strict=True)
        return sum((size - 1) * -step for size, step in steps if step < 0 and size) * self.itemsize

    def type(self, name: str) -> int:
        if self.dtype not in TYPES:
            raise TypeError(f"{name} has dtype {self.dtype}, not a real number type")
        return TYPES[self.dtype]


def first_word(pointer: Any) -> memoryview:
    """A struct's handle, in the form that is quickest to set."""
    return memoryview(ffi.buffer(pointer, 8)).cast("Q")


class Call:
    """An operation's builder binds its inputs in the order that they will come, then its outputs,
    and plans."""

    def __init__(self, operation: str) -> None:
        self.plan: Any = None
        self.operation = operation
        self.args = new(f"{operation}_args")
        self.outputs: list[Layout] = []
        self.recipes: list[Any] = []
        self.workspace_size = 0
        self.run = getattr(lib, f"topsel_{operation}_run")
        self.workspace = ffi.new("topsel_buffer *")
        self._workspace = self.workspace[0]
        self.stream = ffi.new("topsel_stream *")
        self._stream_slot = first_word(self.stream)
        self._slots: list[tuple[memoryview, int]] = []
        self._held: list[Any] = []
        self._lock = threading.Lock()

    def hold(self, memory: Any) -> Any:
        """Keeps C memory alive for as long as the arguments point at it."""
        self._held.append(memory)
        return memory

    def tensor(self, layout: Layout, name: str, element_type: int = 0) -> Any:
        rank = len(layout.shape)
        if rank > lib.TOPSEL_MAX_RANK:
            raise ValueError(f"{name} has {rank} dimensions; the limit is {lib.TOPSEL_MAX_RANK}")
        strides = self.hold(ffi.new("int64_t[]", layout.strides))
        fields = (element_type or layout.type(name), rank, layout.shape, strides)
        return ffi.new("topsel_tensor *", fields)[0]

    def input_buffer(self, buffer: Any, layout: Layout) -> None:
        buffer.size = layout.span
        self._slots.append((first_word(ffi.addressof(buffer)), layout.origin))

    def input(self, data: Any, layout: Layout | None) -> None:
        if layout is not None:
            data.strides = self.hold(ffi.new("int64_t[]", layout.strides))
            self.input_buffer(data.buffer, layout)

    def output(self, data: Any, layout: Layout) -> None:
        self.outputs.append(layout)
        self.input(data, layout)

    def make_plan(self, context: Any, options: Any) -> "Call":
        """Replaces the plan, if there is one."""
        made = ffi.new("topsel_plan **")
        check(getattr(lib, f"topsel_{self.operation}_plan")(context, options, made))
        if self.plan is None:
            self._slots.append((first_word(self.workspace), 0))
        lib.topsel_plan_destroy(self.plan or ffi.NULL)
        self.plan, self.options = made[0], options
        self.workspace_size = self.workspace.size = lib.topsel_plan_workspace_size(self.plan)
        return self

    def enqueue(self, addresses: Sequence[int], stream: int | None) -> None:
        """Takes the address of element zero of each input and output, then the workspace's.
        With no stream, the context's own is used."""
        with self._lock:
            for (slot, origin), address in zip(self._slots, addresses):  # noqa: B905 (it is slow)
                slot[0] = address - origin if origin else address
            self._stream_slot[0] = stream or 0
            target = ffi.NULL if stream is None else self.stream
            status = self.run(self.plan, self.args, self._workspace, target)
        if status:
            check(status)

    def __del__(self, destroy: Any = lib.topsel_plan_destroy, process: Any = Process) -> None:
        if self.plan is not None and not process.forked:
            destroy(self.plan)
