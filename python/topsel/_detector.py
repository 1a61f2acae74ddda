"""The whole detection post-process."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from . import _head
from ._dispatch import run
from ._layout import Layout
from ._library import lib, text
from ._operations import is_traced
from ._options import Options
from ._place import Array, gpu_of
from ._plans import Call


class Detections(NamedTuple):
    """Best first. Slots past `count` hold index -1 and zeros."""

    boxes: Array
    """[batch, max_out, 4, 5 or 7] float32."""
    scores: Array
    """[batch, max_out] float32."""
    labels: Array
    """[batch, max_out] int32."""
    indices: Array
    """[batch, max_out] int64: the rows that the boxes came from."""
    count: Array
    """[batch] int32."""
    passed: Array
    """[batch] int32: the candidates that passed the filters."""
    extras: tuple[Array, ...] = ()
    """Each [batch, max_out, channels]: what else the head copies from a result's row."""
    triples: Array | None = None
    """For layout="triples", [batch * max_out, 3] int64: ONNX's rows of (image, label, index)."""
    total: Array | None = None
    """An int64 scalar: how many of the triples are in use."""


def frozen(value: Any) -> Any:
    """With tuples in place of lists and mappings."""
    if isinstance(value, Mapping):
        return tuple((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def plain(value: Any) -> Any:
    """An array or its scalar, as JSON can hold it."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"an option cannot be a {type(value).__name__}")
    return value.tolist()


@cache
def parse(recipe: str) -> tuple[str, Options]:
    preset, options = json.loads(recipe)
    return preset, frozen(options)


class Detector:
    """A preset with overrides. Call it with the network's tensors, by the preset's names for them.
    Levels or tasks come as lists.

    `topsel presets` lists the presets and their tensors, and docs/python.md the options.
    """

    def __init__(self, preset: str, *, device: str | None = None, **options: Any) -> None:
        self.device = device
        # Text, because that is what an operator of torch.compile can take.
        self.recipe = json.dumps([preset, options], default=plain, sort_keys=True)
        head = _head.make_head(*parse(self.recipe), hold=lambda array: array)
        taken = _head.tensors_of(preset)
        unknown = [
            n for n in options.get("quantisation", ()) if _head.without_number(n) not in taken
        ]
        if unknown:
            raise ValueError(f"quantisation names {unknown}, which {preset} does not take")
        self._per_segment = tuple(name for name, tensor in taken.items() if tensor.per_segment)
        self._has_triples = head.layout == lib.TOPSEL_LAYOUT_TRIPLES

    def __call__(self, **tensors: Array) -> Detections:
        names, arrays = [], []
        for name, tensor in tensors.items():
            if name in self._per_segment and is_list_of_arrays(tensor):
                names += [f"{name}_{place}" for place in range(len(tensor))]
                arrays += tensor
            elif tensor is not None:
                names.append(name)
                arrays.append(tensor)
        if not names:
            raise TypeError(f"the tensors are missing: {needed_by(parse(self.recipe)[0])}")
        if is_traced(arrays[0]):
            from . import _torch_ops

            detached = [_torch_ops.beside(arrays[0], array) for array in arrays]
            outputs = _torch_ops.detect(detached, " ".join(names), self.recipe, self.device)
        else:
            outputs = detect(arrays, names, self.recipe, self.device)
        if len(outputs) == 6:
            return Detections(*outputs)
        end = len(outputs) - 2 * self._has_triples
        fields: list[Any] = [*outputs[:6], tuple(outputs[6:end]), *outputs[end:]]
        return Detections(*fields)

    def __repr__(self) -> str:
        preset, options = parse(self.recipe)
        return f"Detector({preset!r}{''.join(f', {name}={value!r}' for name, value in options)})"


def needed_by(preset: str) -> str:
    tensors = _head.tensors_of(preset).items()
    return ", ".join(f"{name} {text(each.shape)}" for name, each in tensors if not each.optional)


def is_list_of_arrays(value: Any) -> bool:
    """As against one array that is written as a list of numbers."""
    if not isinstance(value, (list, tuple)) or len(value) == 0:
        return False
    return (
        len(value[0].shape) > 0 if hasattr(value[0], "shape") else hasattr(value[0], "__dlpack__")
    )


def plan(context: Any, layouts: Sequence[Layout], recipe: str, *names: str) -> Call:
    return _head.detect(context, layouts, names, *parse(recipe))


def detect(arrays: list[Array], names: list[str], recipe: str, device: str | None) -> list[Array]:
    """Runs on a GPU if any tensor is there, so constants such as anchors may come from the host."""
    if len(arrays) > 1 and not gpu_of(arrays[0]):
        first = next((place for place, array in enumerate(arrays) if gpu_of(array)), 0)
        arrays, names = arrays[first:] + arrays[:first], names[first:] + names[:first]
    return run(plan, arrays, (recipe, *names), device)
