"""The public functions."""

import sys
from operator import index
from typing import Any, NamedTuple

import numpy as np

from . import _calls
from ._dispatch import run
from ._layout import dtype_name
from ._place import Array


class TopK(NamedTuple):
    values: Array
    indices: Array


class Sorted(NamedTuple):
    keys: Array
    values: Array
    """The given values in the keys' new order, or else int64 indices."""


class Kept(NamedTuple):
    indices: Array
    """[batch, max_out] int64: the kept boxes, best first, then -1."""
    count: Array
    """[batch] int32."""


def is_traced(array: Any, differentiable: bool = False) -> bool:
    """Whether torch must see the call as one of its operators, which costs host time."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(array, torch.Tensor):
        return False
    return bool(
        torch.compiler.is_compiling()
        or (differentiable and array.requires_grad and torch.is_grad_enabled())
    )


def whole(array: Array, floats_too: bool = False) -> Array:
    """Widens the integer types that the library does not index with."""
    if array is None:
        return None
    dtype = getattr(array, "dtype", "int64")
    # NumPy takes microseconds to name a dtype.
    if isinstance(dtype, np.dtype) and dtype.kind == "i" and dtype.itemsize >= 4:
        return array
    kind = dtype_name(dtype)
    if kind in ("int32", "int64") or not (floats_too or "int" in kind):
        return array
    return array.long() if hasattr(array, "long") else array.astype("int64")


def given(array: Array, name: str) -> Array:
    if array is None:
        raise TypeError(f"{name} must be an array, not None")
    return array


def topk(
    x: Array,
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    sorted: bool = True,
    lengths: Array | None = None,
    indices: Array | None = None,
    device: str | None = None,
) -> TopK:
    """The k best elements along an axis, and their int64 indices.

    Ties go to the lowest index, and NaN is above +inf. `lengths` has the shape of x without the
    axis, and ends each row early. `indices` has the shape of x, is returned in place of positions
    and breaks ties; a negative one marks padding. With either, k may exceed the axis, and short
    rows are padded with index -1 and the dtype's worst value.
    """
    arrays = (given(x, "x"), whole(lengths), whole(indices))
    if is_traced(x, differentiable=True):
        from . import _torch_ops

        return TopK(*_torch_ops.checked_topk(*arrays, k, axis, largest, sorted, device))
    return TopK(
        *run(_calls.topk, arrays, (index(k), index(axis), bool(largest), bool(sorted)), device)
    )


def sort(
    keys: Array,
    axis: int = -1,
    *,
    values: Array | None = None,
    descending: bool = False,
    offsets: Array | None = None,
    device: str | None = None,
) -> Sorted:
    """The keys in stable order along an axis, then `values` in that order, or else the indices.

    `values` has the keys' shape. `offsets` holds the bounds of segments that are each sorted by
    themselves; elements outside every segment keep their place.
    """
    if is_traced(keys, differentiable=True) or is_traced(values, differentiable=True):
        from . import _torch_ops

        return Sorted(*_torch_ops.sort_with(keys, values, whole(offsets), axis, descending, device))
    arrays = (given(keys, "keys"), values, whole(offsets))
    return Sorted(*run(_calls.sort, arrays, (index(axis), bool(descending)), device))


def gather(x: Array, indices: Array, *, device: str | None = None) -> Array:
    """out[b, j] = x[b, indices[b, j]], or out[j] = x[indices[j]] for indices of one dimension.

    An index out of range gives zeros, so padded results gather safely. A batch of 1 is shared.
    """
    if is_traced(x, differentiable=True):
        from . import _torch_ops

        return _torch_ops.gather(x, _torch_ops.beside(x, whole(indices)), device)
    return run(_calls.gather, (given(x, "x"), whole(given(indices, "indices"))), (), device)[0]


def suppress(
    boxes: Array,
    scores: Array,
    labels: Array | None,
    lengths: Array | None,
    threshold: float,
    max_out: int | None,
    rotated: bool,
    padded: bool,
    device: str | None,
) -> Array:
    arrays = (
        given(boxes, "boxes"),
        given(scores, "scores"),
        whole(labels, floats_too=True),
        whole(lengths),
    )
    runner = run
    if is_traced(boxes):
        from . import _torch_ops

        if padded:
            tensors = [_torch_ops.beside(boxes, array) for array in arrays]
            return Kept(*_torch_ops.nms(*tensors, threshold, max_out, rotated, device))
        runner = _torch_ops.untraced_run
    options = (float(threshold), None if max_out is None else index(max_out), rotated, bool(padded))
    indices, count = runner(_calls.nms, arrays, options, device)
    return Kept(indices, count) if padded else indices[: int(count)]


def nms(
    boxes: Array,
    scores: Array,
    iou_threshold: float,
    *,
    labels: Array | None = None,
    max_out: int | None = None,
    padded: bool = False,
    lengths: Array | None = None,
    device: str | None = None,
) -> Array:
    """The int64 indices of the boxes (x1 y1 x2 y2) that greedy NMS keeps, best first.

    Only boxes of equal `labels` suppress each other. The result's length depends on the data, so
    this waits for the device. With `padded`, it takes a batch too, with optional `lengths`, returns
    a Kept of fixed shape, and does not wait.
    """
    return suppress(boxes, scores, labels, lengths, iou_threshold, max_out, False, padded, device)


def nms_rotated(
    boxes: Array,
    scores: Array,
    iou_threshold: float,
    *,
    labels: Array | None = None,
    max_out: int | None = None,
    padded: bool = False,
    lengths: Array | None = None,
    device: str | None = None,
) -> Array:
    """As `nms`, for cx cy w h yaw, or x y z dx dy dz yaw seen from above.

    Yaw is in radians, from +x toward +y.
    """
    return suppress(boxes, scores, labels, lengths, iou_threshold, max_out, True, padded, device)


def box_iou_rotated(a: Array, b: Array, *, device: str | None = None) -> Array:
    """The float32 IoU of every pair, [len(a), len(b)], for boxes as `nms_rotated` takes them."""
    if is_traced(a):
        from . import _torch_ops

        return _torch_ops.iou(a.detach(), _torch_ops.beside(a, b), device)
    return run(_calls.iou, (given(a, "a"), given(b, "b")), (), device)[0]
