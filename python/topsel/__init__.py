"""Top-k, sort-by-key and NMS on CUDA and OpenCL devices, with the same bytes on each.

Every call returns the kind of array that it was given. PyTorch and CuPy tensors on a GPU are used
in place, on their framework's current stream. Host arrays are copied to the device and back.
"""

from ._detector import Detections, Detector
from ._library import Device, Error, devices, version
from ._operations import (
    Kept,
    Sorted,
    TopK,
    box_iou_rotated,
    gather,
    nms,
    nms_rotated,
    sort,
    topk,
)

__version__ = version()
__all__ = [
    "Detections",
    "Detector",
    "Device",
    "Error",
    "Kept",
    "Sorted",
    "TopK",
    "box_iou_rotated",
    "devices",
    "gather",
    "nms",
    "nms_rotated",
    "sort",
    "topk",
]
