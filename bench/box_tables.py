"""More cases of NMS and detection: every preset, the worst inputs, and freshly drawn scenes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from topsel import _head

from . import eager_heads, scenes
from .boxes import Detection, Head, Nms, Pillars, RotatedIou, Yolo
from .case import Case, Copies, Result, shrink
from .devices import Device, Runs, wall_time
from .preset_scenes import SCENES

H100_BYTES_PER_MICROSECOND = 2.84e6
PRESET_ALLOWANCE = 30
WALL_SPEED_UP, WALL_ALLOWANCE = 10, 5

ONNX_OPTIONS = (("max_kept", 100), ("iou_threshold", 0.5), ("score_threshold", 0.25))
OPTIONS = {
    "pointpillars-apollo": (("max_out", 4096),),
    "centerpoint-autoware": (("max_out", 500),),
    "yolox": (("max_out", 500),),
    "classifier": (("max_out", 5),),
    "onnx": ONNX_OPTIONS,
    "onnx-centre": ONNX_OPTIONS,
}
"""What upstream leaves to the caller."""


@dataclass
class Preset(Detection):
    preset: str
    rule: str = ""
    """A soft rule in place of the preset's own. It has neither target nor peer."""
    batch: int = 1
    dtype: str = "float32"
    _names: list[str] = field(default_factory=list, init=False, repr=False)

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [f"preset {self.preset}", self.rule, *self.changes]))

    @property
    def changes(self) -> list[str]:
        """From the upstream's usual input. A case with any has no target."""
        return [f"batch {self.batch}"] * (self.batch > 1) + [self.dtype] * (self.dtype != "float32")

    def make_inputs(self) -> list[Any]:
        """Also sets the target, which depends on the size of the scores."""
        rng = np.random.default_rng(self.seed)
        images = [SCENES[self.preset](rng) for _ in range(self.batch)]
        tensors = images[0]
        self._names = list(tensors)
        inputs = [
            np.ascontiguousarray(
                [image[name] for image in images], self.dtype if tensor.dtype.kind == "f" else None
            )
            for name, tensor in tensors.items()
        ]
        stems = [_head.without_number(name) for name in tensors]
        size = sum(x.nbytes for x, stem in zip(inputs, stems, strict=True) if stem == stems[0])
        self.target = (
            None
            if self.rule or self.changes
            else 1 + size / H100_BYTES_PER_MICROSECOND + PRESET_ALLOWANCE
        )
        return inputs

    def head(self) -> Head:
        options = OPTIONS.get(self.preset, ()) + (("rule", self.rule),) * bool(self.rule)
        return self.preset, self._names, options

    def smaller(self, rng: np.random.Generator) -> Case:
        return replace(self, batch=shrink(rng, [self.batch])[0])

    def with_torchvision(self, *tensors: Any) -> Any:
        wide = (tensor.float() if tensor.is_floating_point() else tensor for tensor in tensors)
        return [eager_heads.HEADS[self.preset](*image) for image in zip(*wide, strict=True)]

    @property
    def has_peer(self) -> bool:
        return not self.rule


@dataclass
class WaitedPreset(Preset):
    """By the wall clock, from the C call until its results are ready. The floor is the same for a
    kernel with nothing to do."""

    @property
    def name(self) -> str:
        return f"{super().name}, wall"

    def make_inputs(self) -> list[Any]:
        inputs = super().make_inputs()
        self.target = None
        return inputs

    def time(self, device: Device, runs: Runs) -> float:
        return wall_time(runs, device.wait)

    def time_floor(self, device: Device, copies: Copies) -> float:
        return self.time(device, device.floor_runs([copy[0] for copy in copies], 0, None))

    @staticmethod
    def target_for(result: Result) -> float:
        peers = (time / WALL_SPEED_UP for time in result.peers.values())
        return max([result.floor + WALL_ALLOWANCE, *peers])


@dataclass
class WorstNms(Nms):
    kind: str = ""

    @property
    def name(self) -> str:
        return f"NMS {self.n} boxes, {self.kind}"

    def make_inputs(self) -> list[Any]:
        rng = np.random.default_rng(self.seed)
        steps, across = np.arange(self.n), int(self.n**0.5)
        boxes = np.c_[steps % across * 2, steps // across * 2, np.ones((self.n, 2))]
        scores: Any = rng.random(self.n)
        if self.kind == "all identical":
            boxes[:, :2] = 0
        elif self.kind == "one chain":
            boxes[:, 0], boxes[:, 1], scores = steps / 4, 0, -steps
        elif self.kind == "a few huge":
            boxes[:8, 2:] = across / 8 * 1.5 ** steps[:8, None]
        return [np.asarray(scenes.corners(boxes), "f4"), np.asarray(scores, "f4")]

    def expect(self, options: Any, inputs: list[Any], like: list[Any]) -> list[Any]:
        """The answers are known, and the oracle would take minutes. The huge boxes differ
        too much in area to conflict."""
        order = np.argsort(-inputs[1], kind="stable")
        kept = order[:: {"all identical": self.n, "one chain": 2}.get(self.kind, 1)]
        indices = np.full_like(like[0], -1)
        indices[: len(kept)] = kept
        return [indices, np.full_like(like[1], len(kept))]


def presets() -> Iterator[Case]:
    yield from (Preset(preset) for preset in SCENES)
    yield from (Preset("yolov8", rule) for rule in ("soft_linear", "soft_gaussian"))


def waited_presets() -> Iterator[Case]:
    yield from (WaitedPreset(preset) for preset in SCENES)


def iou_matrices() -> Iterator[Case]:
    yield from (RotatedIou(n, objects) for n, objects in ((200, 40), (1000, 40), (4096, 100)))


def worst_cases() -> Iterator[Case]:
    for kind in ("none overlap", "all identical", "one chain", "a few huge"):
        yield from (WorstNms(n, 0, kind=kind) for n in (10000, 100000))
    yield Pillars(468, 468, 150, threshold=0, target=50000)


def fresh_detection(rng: np.random.Generator, most: int) -> Case:
    passing = scenes.any_size(rng, 20, 5000)
    objects = int(rng.integers(1, passing // 5))
    if rng.random() < 0.5:
        return Yolo(scenes.any_size(rng, 1, most // (8400 * 84)), passing, objects)
    width, height = rng.integers(8, max(int((most / 114) ** 0.5), 9), 2)
    return Pillars(int(width), int(height), 1 + passing // 27)


def fresh_preset(rng: np.random.Generator, most: int) -> Case:
    preset = str(rng.choice(list(SCENES)))
    elements = sum(tensor.size for tensor in SCENES[preset](rng).values())
    batch = scenes.any_size(rng, 1, min(most // elements, 16))
    dtype = str(rng.choice(["float32", "float16", "bfloat16"]))
    return Preset(preset, batch=batch, dtype=dtype)
