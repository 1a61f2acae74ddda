"""Cases of NMS and of whole detection plans."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from topsel import _calls, _head
from topsel._plans import Call

from . import oracle, scenes
from .case import Case, Copies
from .devices import Device
from .torch_peers import time_torch, torch, torchvision, where


@dataclass
class BoxCase(Case):
    _expected: list[Any] = field(default_factory=list, init=False, repr=False)

    @abstractmethod
    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]: ...

    def verify(self, call: Call, inputs: list[Any], outputs: list[Any]) -> bool:
        self._expected = self._expected or self.expect(call.options, inputs, outputs)
        return all(a.tobytes() == b.tobytes() for a, b in zip(self._expected, outputs, strict=True))

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        """A case may have `with_torchvision`: the same steps in eager PyTorch."""
        steps = getattr(self, "with_torchvision", None)
        if steps and torchvision and (place := where(device)):
            yield time_torch("torchvision", steps, inputs, place, synchronises=True)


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

    def make_inputs(self) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        if self.rotated:
            return [*scenes.lidar_boxes(rng, self.n, self.objects)]
        boxes, scores, labels = scenes.image_boxes(rng, self.n, self.objects, 80, self.extent)
        return [scenes.corners(boxes), scores, labels][: 2 + self.by_class]

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        threshold = 0.1 if self.rotated else 0.5
        return _calls.nms(context, [*layouts, None, None][:4], threshold, None, self.rotated, False)

    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]:
        return oracle.expected_nms(
            options, inputs[0], inputs[1], inputs[2] if self.by_class else None, like
        )

    def with_torchvision(self, *tensors: Any) -> Any:
        return (torchvision.ops.batched_nms if self.by_class else torchvision.ops.nms)(
            *tensors, 0.5
        )

    def time_peers(
        self, device: Device, inputs: list[Any], copies: Copies
    ) -> Iterator[tuple[str, float]]:
        if not self.rotated:
            yield from super().time_peers(device, inputs, copies)


@dataclass
class Detection(BoxCase):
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

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        return _head.detect(context, layouts, ["output"], "yolov8", (("iou_threshold", 0.5),))

    def with_torchvision(self, *tensors: Any) -> Any:
        results = []
        for output in tensors[0]:
            scores, labels = output[4:].max(0)
            rows = (scores > 0.25).nonzero()[:, 0]
            boxes = torchvision.ops.box_convert(output[:4, rows].T, "cxcywh", "xyxy")
            results.append(
                boxes[torchvision.ops.batched_nms(boxes, scores[rows], labels[rows], 0.5)[:300]]
            )
        return results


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

    def plan(self, context: Any, layouts: list[Any]) -> Call:
        names = ["scores", "boxes", "directions", "anchors"]
        options = ("max_out", 4096), ("score_threshold", self.threshold)
        return _head.detect(context, layouts, names, "pointpillars-apollo", options)

    def with_torchvision(self, *tensors: Any) -> Any:
        best = tensors[0].amax(1)
        rows = (best.sigmoid() > self.threshold).nonzero()[:, 0]
        t, directions, anchors = (tensor[rows] for tensor in tensors[1:])
        centres = t[:, :2] * anchors[:, 3:5].norm(dim=1, keepdim=True) + anchors[:, :2]
        sizes = t[:, 3:6].exp() * anchors[:, 3:6]
        yaws = t[:, 6:] + anchors[:, 6:] + torch.pi * (directions[:, 1:] <= directions[:, :1])
        reach = (sizes[:, :2] * yaws.cos().abs() + sizes[:, :2].flip(1) * yaws.sin().abs()) / 2
        kept = torchvision.ops.nms(
            torch.cat([centres - reach, centres + reach], 1), best[rows].sigmoid(), 0.5
        )
        return torch.cat([centres, sizes, yaws], 1)[kept[:4096]]
