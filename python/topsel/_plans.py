"""A plan with its arguments filled in, but for the addresses."""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any

from ._layout import Layout
from ._library import Process, check, ffi, lib, new
from ._script import Script, Variable

OWN_STREAM = -1


def new_binding(run: Any, args: Any) -> Any:
    binding = lib.topsel_binding_create()
    if not binding:
        raise MemoryError
    binding.run, binding.args = ffi.cast("topsel_any_run", run), args
    return ffi.gc(binding, lib.topsel_binding_destroy)


class Call:
    """An operation's builder binds its inputs in the order that they will come, then its outputs,
    and plans."""

    launch: Callable[[Sequence[Any], int, int], list[Any]]
    """From a framework's inputs, a workspace's address and a stream to new outputs. Only a
    framework's place sets it."""

    def __init__(self, operation: str) -> None:
        self.plan: Any = None
        self.operation = operation
        self.args = new(f"{operation}_args")
        self.outputs: list[Layout] = []
        self.workspace_size = 0
        self.run = getattr(lib, f"topsel_{operation}_run")
        self._binding = new_binding(self.run, self.args)
        self.workspace = ffi.addressof(self._binding, "workspace")
        self.stream = ffi.addressof(self._binding, "stream")
        self._slots: list[tuple[Any, int]] = []
        self._held: list[Any] = []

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
        self._slots.append((ffi.addressof(buffer), layout.origin))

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
        lib.topsel_plan_destroy(self.plan or ffi.NULL)
        self.plan, self.options = made[0], options
        self.workspace_size = self.workspace.size = lib.topsel_plan_workspace_size(self.plan)
        self._binding.plan = self.plan
        self._binding.slots = self.hold(ffi.new("topsel_slot[]", self._slots))
        self._binding.slot_count = len(self._slots)
        self._pack = Struct(f"{len(self._slots) + 2}n").pack
        return self

    def enqueue(self, addresses: Sequence[int], stream: int | None) -> None:
        """Takes the address of element zero of each input and output, then the workspace's.
        With no stream, the context's own is used."""
        words = self._pack(*addresses, OWN_STREAM if stream is None else stream)
        check(lib.topsel_binding_run(self._binding, words))

    def record_enqueue(
        self, script: Script, addresses: Sequence[Variable], stream: Variable
    ) -> None:
        """As `enqueue`, for the script to do."""
        words = script.call(self._pack, *addresses, stream)
        script.call(check, script.call(lib.topsel_binding_run, self._binding, words))

    def __del__(self, destroy: Any = lib.topsel_plan_destroy, process: Any = Process) -> None:
        if self.plan is not None and not process.forked:
            destroy(self.plan)
