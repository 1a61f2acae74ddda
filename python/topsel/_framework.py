"""Runs in place on a framework's GPU arrays, with its memory and its current stream."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeAlias

from ._layout import Layout
from ._place import Array, Builder, GpuPlace
from ._plans import Call
from ._script import Script, Variable

Workspace: TypeAlias = tuple[int, int, Any]
"""Its size, its address, and the object that owns the memory."""

NO_WORKSPACE: Workspace = (0, 0, None)
DEFAULT_STREAM = 0
MOST_KEPT_BYTES = 8 << 20

_captured: set[Call] = set()


class Memory(NamedTuple):
    owner: Variable
    address: Variable


class FrameworkPlace(GpuPlace):
    """The callable attributes are not methods, so that they can be the framework's own."""

    address_of: Callable[[Array], int]
    current_device: Callable[[], int]
    current_stream: Callable[[int], int]
    using_device: Callable[[int], AbstractContextManager[Any]]

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self._kept: dict[int, Workspace] = {}

    @abstractmethod
    def signature(self, arrays: Sequence[Any]) -> Hashable:
        """Takes any objects. Those that `take` would change have no taken array's signature."""

    @abstractmethod
    def record_memory(self, script: Script, outputs: Sequence[Layout]) -> list[Memory]:
        """Has the script allocate for each output."""

    @abstractmethod
    def record_array(self, script: Script, owner: Variable, layout: Layout) -> Variable:
        """Has the script make an output's array from its memory."""

    @abstractmethod
    def new_workspace(self, size: int) -> Workspace:
        """It may be dropped once the run is enqueued: only later work on the stream reuses it."""

    def plan(self, build: Builder, arrays: Sequence[Any], options: tuple[Any, ...]) -> Call:
        call = super().plan(build, arrays, options)
        call.launch = self._launcher(call, arrays)
        return call

    def execute(self, call: Call, arrays: Sequence[Any]) -> list[Any]:
        if self.current_device() != self.number:
            with self.using_device(self.number):
                return self.execute(call, arrays)
        stream = self.current_stream(self.number)
        # Only a detection plan owns device memory, which a captured graph goes on reading.
        if stream != DEFAULT_STREAM and call.operation == "detect" and self.is_capturing():
            _captured.add(call)
        # Taken out, so that no other thread's launches use it between this run's.
        workspace = self._kept.pop(stream, NO_WORKSPACE)
        if workspace[0] < call.workspace_size:
            workspace = self.new_workspace(call.workspace_size)
        outputs = call.launch(arrays, workspace[1], stream)
        # Any other stream may be captured, or destroyed and its handle used again.
        if stream == DEFAULT_STREAM and workspace[0] <= MOST_KEPT_BYTES:
            self._kept[stream] = workspace
        return outputs

    def _launcher(self, call: Call, arrays: Sequence[Any]) -> Callable[..., list[Any]]:
        """Arrays are made last, when the device is already at work."""
        script = Script(3)
        inputs, workspace, stream = script.parameters
        addresses = [
            script.call(self.address_of, script.item(inputs, place))
            for place, array in enumerate(arrays)
            if array is not None
        ]
        memory = self.record_memory(script, call.outputs)
        call.record_enqueue(script, [*addresses, *(m.address for m in memory), workspace], stream)
        pairs = zip(memory, call.outputs, strict=True)
        return script.returning([self.record_array(script, m.owner, layout) for m, layout in pairs])
