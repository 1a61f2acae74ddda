"""The whole detection post-process."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from . import _head
from ._operations import is_traced
from ._place import Array, gpu_of, run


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


def frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return tuple((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"an option cannot be a {type(value).__name__}")
    return value.tolist()


@cache
def parse(recipe: str) -> tuple[str, _head.Options]:
    preset, options = json.loads(recipe)
    return preset, frozen(options)


class Detector:
    """A preset with overrides. Call it with the network's tensors, by the preset's names for them.

    `topsel presets` lists the presets and their tensors, and docs/python.md the options.
    """

    def __init__(self, preset: str, *, device: str | None = None, **options: Any) -> None:
        self.device = device
        # Text, because that is what an operator of torch.compile can take.
        self.recipe = json.dumps([preset, options], default=plain, sort_keys=True)
        _head.make_head(*parse(self.recipe))
        unknown = set(options.get("quantisation", ())) - set(_head.tensor_names(preset))
        if unknown:
            raise ValueError(f"quantisation names {sorted(unknown)}, which {preset} does not take")

    def __call__(self, **tensors: Array) -> Detections:
        names = [name for name, tensor in tensors.items() if tensor is not None]
        if not names:
            raise TypeError(
                f"the tensors are missing: {', '.join(_head.tensor_names(parse(self.recipe)[0]))}"
            )
        arrays = [tensors[name] for name in names]
        if is_traced(arrays[0]):
            from . import _torch_ops

            detached = [array.detach() for array in arrays]
            return Detections(
                *_torch_ops.detect(detached, " ".join(names), self.recipe, self.device)
            )
        return Detections(*detect(arrays, names, self.recipe, self.device))

    def __repr__(self) -> str:
        preset, options = parse(self.recipe)
        return f"Detector({preset!r}{''.join(f', {name}={value!r}' for name, value in options)})"


def detect(arrays: list[Array], names: list[str], recipe: str, device: str | None) -> list[Array]:
    """Runs on a GPU if any tensor is there, so constants such as anchors may come from the host."""
    first = next((place for place, array in enumerate(arrays) if gpu_of(array)), 0)
    order = (*names[first:], *names[:first])
    return run(_head.detect, arrays[first:] + arrays[:first], (order, *parse(recipe)), device)
