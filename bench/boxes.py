"""Cases of NMS, of whole detection plans and of the IoU matrix."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import topsel
from topsel import _calls, _head
from topsel._plans import Call

from . import eager_heads, oracle, scenes
from .case import Case, Copies, shrink
from .devices import Device
from .torch_peers import time_torch, torchvision, where

Head = tuple[str, list[str], tuple[tuple[str, Any], ...]]
"""A preset, the names of the inputs, and options."""


@dataclass
class BoxCase(Case):
    _expected: list[Any] = field(default_factory=list, init=False, repr=False)

    @abstractmethod
    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]: ...

    @abstractmethod
    def with_torchvision(self, *tensors: Any) -> Any:
        """The same steps in eager PyTorch."""

    @property
    def has_peer(self) -> bool:
        return True

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        self._expected = self._expected or self.expect(call.options, inputs, outputs)
        return all(a.tobytes() == b.tobytes() for a, b in zip(self._expected, outputs, strict=True))

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        if self.has_peer and torchvision and (place := where(device)):
            yield time_torch("torchvision", self.with_torchvision, inputs, place, synchronises=True)


@dataclass
class Nms(BoxCase):
    n: int
    objects: int
    by_class: bool = False
    rotated: bool = False
    extent: float = 1280

    @property
    def name(self) -> str:
        kind = "rotated NMS" if self.rotated else "NMS"
        return f"{kind} {self.n} boxes, {self.objects} objects{', by class' * self.by_class}"

    @property
    def threshold(self) -> float:
        return 0.1 if self.rotated else 0.5

    def make_inputs(self) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        if self.rotated:
            return [*scenes.lidar_boxes(rng, self.n, self.objects)]
        boxes, scores, labels = scenes.image_boxes(rng, self.n, self.objects, 80, self.extent)
        return [scenes.corners(boxes), scores, labels][: 2 + self.by_class]

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        four = [*layouts, None, None][:4]
        return _calls.nms(context, four, self.threshold, None, self.rotated, False)

    def python_call(self) -> Callable[..., Any]:
        nms, threshold = topsel.nms_rotated if self.rotated else topsel.nms, self.threshold
        return lambda boxes, scores, labels=None: nms(
            boxes, scores, threshold, labels=labels, padded=True
        )

    def smaller(self, rng: np.random.Generator) -> Case:
        (n,) = shrink(rng, [self.n])
        return replace(self, n=n, objects=min(self.objects, n))

    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]:
        return oracle.expected_nms(
            options, inputs[0], inputs[1], inputs[2] if self.by_class else None, like
        )

    def with_torchvision(self, *tensors: Any) -> Any:
        return (torchvision.ops.batched_nms if self.by_class else torchvision.ops.nms)(
            *tensors, 0.5
        )

    @property
    def has_peer(self) -> bool:
        return not self.rotated


@dataclass
class Detection(BoxCase):
    @abstractmethod
    def head(self) -> Head: ...

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        preset, names, options = self.head()
        return _head.detect(context, layouts, names, preset, options)

    def python_call(self) -> Callable[..., Any]:
        preset, names, options = self.head()
        detector = topsel.Detector(preset, **dict(options))
        return lambda *arrays: detector(**dict(zip(names, arrays, strict=True)))

    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]:
        return oracle.expected_detections(options, inputs, like)


@dataclass
class Yolo(Detection):
    batch: int
    passing: int
    objects: int

    @property
    def name(self) -> str:
        return f"yolov8 {self.batch} x 8400 x 80, {self.passing} pass"

    def make_inputs(self) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        images = [
            scenes.yolo_output(rng, 8400, 80, self.passing, self.objects) for _ in range(self.batch)
        ]
        return [np.ascontiguousarray(images)]

    def head(self) -> Head:
        return "yolov8", ["output"], (("iou_threshold", 0.5),)

    def smaller(self, rng: np.random.Generator) -> Case:
        batch, passing = shrink(rng, [self.batch, self.passing])
        return replace(self, batch=batch, passing=passing, objects=min(self.objects, passing))

    def with_torchvision(self, *tensors: Any) -> Any:
        return [eager_heads.yolov8(output, overlap=0.5) for output in tensors[0]]


@dataclass
class Pillars(Detection):
    width: int
    height: int
    objects: int
    threshold: float = 0.5

    @property
    def name(self) -> str:
        anchors = self.width * self.height * 6
        return f"pointpillars-apollo {anchors} anchors{', all pass' * (self.threshold == 0)}"

    def make_inputs(self) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        return scenes.pillars_outputs(rng, self.width, self.height, self.objects)

    def smaller(self, rng: np.random.Generator) -> Case:
        width, height = shrink(rng, [self.width, self.height])
        return replace(self, width=width, height=height)

    def head(self) -> Head:
        names = ["scores", "boxes", "directions", "anchors"]
        options = ("max_out", 4096), ("score_threshold", self.threshold)
        return "pointpillars-apollo", names, options

    def with_torchvision(self, *tensors: Any) -> Any:
        return eager_heads.apollo(*tensors)

    @property
    def has_peer(self) -> bool:
        """torchvision's matrix of all the anchors would not fit in memory."""
        return self.threshold == 0.5


@dataclass
class RotatedIou(Case):
    n: int
    objects: int

    @property
    def name(self) -> str:
        return f"rotated IoU {self.n} x {self.n}, {self.objects} objects"

    def make_inputs(self) -> list[Any]:
        boxes = scenes.lidar_boxes(np.random.default_rng(self.seed), 2 * self.n, self.objects)[0]
        return [boxes[: self.n], boxes[self.n :]]

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        return _calls.iou(context, layouts)

    def python_call(self) -> Callable[..., Any]:
        return topsel.box_iou_rotated

    def smaller(self, rng: np.random.Generator) -> Case:
        return replace(self, n=shrink(rng, [self.n])[0])

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        """Some hundred rows, since the oracle is slow."""
        rows = slice(None, None, self.n // 100 | 1)
        return np.array_equal(oracle.expected_iou(inputs[0][rows], inputs[1]), outputs[0][rows])

    def time_floor(self, device: Device, copies: Copies) -> float:
        """A copy that moves as many bytes as the matrix has."""
        size = 2 * self.n**2
        return device.floor([device.scratch(size) for _ in copies], size, copy=True)

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        return iter(())
