"""The tests' naive oracle, for checking boxes."""

import ctypes
from typing import Any

import numpy as np
from topsel._library import TYPES, ffi, lib

from .devices import native

LATE_OUTPUTS = (None,) * (lib.TOPSEL_MAX_EXTRAS + 2)
"""The extras, the triples and their total, which NMS lacks."""


class HostArray(ctypes.Structure):
    _fields_ = (
        ("zero", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("element_bytes", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_int64 * 8),
        ("strides", ctypes.c_int64 * 8),
    )


def pointers(*arrays: Any) -> Any:
    """A struct of `host_array` pointers, with NULL for each None."""
    struct = (ctypes.POINTER(HostArray) * len(arrays))()
    for place, a in enumerate(arrays):
        if a is not None:
            strides = tuple(step // a.itemsize for step in a.strides)
            fields = a.ctypes.data, TYPES[a.dtype.name], a.itemsize, a.ndim, a.shape, strides
            struct[place] = ctypes.pointer(HostArray(*fields))
    return struct


def address(options: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(int(ffi.cast("uintptr_t", options)))


def expected_nms(options: Any, boxes: Any, scores: Any, labels: Any, like: list[Any]) -> list[Any]:
    """The indices and the count."""
    results = [np.empty_like(output) for output in like]
    outputs = pointers(None, None, None, *results, None, *LATE_OUTPUTS)
    native("oracle").oracle_nms(address(options), pointers(boxes, scores, labels, None), outputs)
    return results


def expected_detections(head: Any, tensors: list[Any], like: list[Any]) -> list[Any]:
    results = [np.empty_like(output) for output in like]
    buffers = (ctypes.c_void_p * len(tensors))(*(tensor.ctypes.data for tensor in tensors))
    late = iter(results[6:])
    extras = [next(late) if channels else None for channels in head.extra_channels]
    outputs = pointers(*results[:6], *extras, next(late, None), next(late, None))
    native("oracle").oracle_detect(address(head), buffers, outputs)
    return results


def expected_iou(a: Any, b: Any) -> Any:
    matrix = np.empty((len(a), len(b)), np.float32)
    native("oracle").oracle_iou(*pointers(a, b, matrix))
    return matrix
