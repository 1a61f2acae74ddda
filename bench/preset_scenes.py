"""Each preset's tensors at its upstream's usual size, with 1000 candidates round 50 objects."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .scenes import Rng, corners, image_boxes, lidar_boxes, pillars_outputs

PASSING, OBJECTS = 1000, 50
Tensors = dict[str, Any]
"""By name, with the scores first."""


def logit(probabilities: Any) -> Any:
    return np.log(probabilities / (1 - probabilities))


def probabilities(rng: Rng, labels: Any, classes: int, passing: int = PASSING) -> Any:
    """[rows, classes], below every preset's threshold but for one class of `passing` rows."""
    scores = rng.uniform(1e-5, 2e-4, (len(labels), classes))
    raised = rng.permutation(len(labels))[:passing]
    scores[raised, labels[raised]] = rng.uniform(0.55, 0.99, len(raised))
    return scores


def camera(rng: Rng, rows: int, classes: int) -> tuple[Any, Any]:
    boxes, _, labels = image_boxes(rng, rows, OBJECTS, classes, 640)
    return boxes, probabilities(rng, labels, classes)


def cells(height: int, width: int) -> Any:
    return np.mgrid[:height, :width].reshape(2, -1)[::-1].T


def lidar(rng: Rng, rows: int, classes: int, share: int = 1) -> tuple[Any, Any, Any]:
    """The boxes, their sines and cosines, and the probabilities; all with the rows last."""
    boxes = lidar_boxes(rng, rows, OBJECTS // share)[0].T
    boxes[:2] *= 2 / 3
    scores = probabilities(rng, rng.integers(classes, size=rows), classes, PASSING // share)
    return boxes, np.stack([np.sin(boxes[6]), np.cos(boxes[6])]), scores.T


def pillars(rng: Rng, width: int, height: int, threshold: float) -> Tensors:
    scores, boxes, directions, anchors = pillars_outputs(rng, width, height, OBJECTS)
    least = np.partition(scores.max(1), -PASSING - 1)[-PASSING - 1]
    scores += logit(threshold) - least
    return {"scores": scores, "boxes": boxes, "directions": directions, "anchors": anchors}


def centre_grids(rng: Rng, classes: int, side: int, cell: float, share: int = 1) -> Tensors:
    boxes, rot, scores = lidar(rng, side * side, classes, share)
    rows = {
        "heatmap": logit(scores),
        "offset": boxes[:2] / cell + side / 2 - cells(side, side).T,
        "z": boxes[2],
        "dim": np.log(boxes[3:6]),
        "rot": rot,
        "vel": rot * 5,
    }
    return {name: values.reshape(-1, side, side) for name, values in rows.items()}


def centerpoint(rng: Rng) -> Tensors:
    tasks = [centre_grids(rng, classes, 128, 0.8, 6) for classes in (1, 2, 2, 1, 2, 2)]
    return {f"{name}_{i}": task[name] for name in tasks[0] for i, task in enumerate(tasks)}


def transfusion(rng: Rng, rows: int = 200, cell: float = 0.96, origin: float = -92.16) -> Tensors:
    boxes, rot, scores = lidar(rng, rows, 5)
    coded = np.r_[(boxes[:2] - origin) / cell, boxes[2:3], np.log(boxes[3:6])]
    return {"scores": scores, "boxes": coded, "rot": rot}


def bevfusion(rng: Rng) -> Tensors:
    scores, boxes, rot = transfusion(rng, 500, 1.36, -122.4).values()
    return {"scores": scores.max(0), "labels": scores.argmax(0), "boxes": np.r_[boxes, rot, rot]}


def yolox(rng: Rng) -> Tensors:
    grids = [cells(640 // stride, 640 // stride) for stride in (8, 16, 32)]
    strides = np.repeat((8, 16, 32), [len(grid) for grid in grids])[:, None]
    boxes, scores = camera(rng, len(strides), 80)
    coded = boxes[:, :2] / strides - np.concatenate(grids), np.log(boxes[:, 2:] / strides)
    return {"output": np.column_stack([*coded, rng.uniform(0.6, 1, len(scores)), scores])}


def yolov5(rng: Rng) -> Tensors:
    boxes, scores = camera(rng, 25200, 80)
    return {"output": np.c_[boxes, rng.uniform(0.6, 1, len(scores)), scores]}


def yolov8(rng: Rng) -> Tensors:
    return {"output": np.hstack(camera(rng, 8400, 80)).T}


def yolo_obb(rng: Rng) -> Tensors:
    return {"output": np.c_[np.hstack(camera(rng, 21504, 15)), rng.normal(0.5, 0.1, 21504)].T}


def yolov10(rng: Rng) -> Tensors:
    boxes, scores = camera(rng, 8400, 80)
    return {"output": np.c_[corners(boxes), scores]}


def queries(rng: Rng, rows: int, classes: int) -> Tensors:
    boxes, scores = camera(rng, rows, classes)
    return {"scores": logit(scores), "boxes": boxes / 640}


def anchored(rng: Rng, rows: int, classes: int, background: float | None = None) -> Tensors:
    boxes, scores = camera(rng, rows, classes)
    logits = logit(scores)
    return {
        "scores": logits if background is None else np.c_[np.full(rows, background), logits],
        "boxes": rng.normal(0, 0.02, (rows, 4)),
        "anchors": corners(boxes),
        "image": np.array([0, 0, 1, 1, 640, 640.0]),
    }


def ssd(rng: Rng) -> Tensors:
    scores, deltas, anchors, _ = anchored(rng, 1917, 90, -9).values()
    centred = np.c_[(anchors[:, :2] + anchors[:, 2:]) / 2, anchors[:, 2:] - anchors[:, :2]]
    return {"scores": scores, "boxes": deltas, "anchors": centred / 640}


def pyramid(rng: Rng, classes: int, anchors: int, finest: int) -> Tensors:
    """Five levels of an 800 x 800 image."""
    ends = np.cumsum([anchors * (-(-800 // (finest << level))) ** 2 for level in range(5)])
    whole = anchored(rng, ends[-1], classes)
    image = whole.pop("image")
    levels = {
        f"{name}_{level}": part
        for name, tensor in whole.items()
        for level, part in enumerate(np.split(tensor, ends[:-1]))
    }
    return levels | {"image": image}


def faster_rcnn(rng: Rng) -> Tensors:
    return anchored(rng, 1000, 90, 0) | {"boxes": rng.normal(0, 0.2, (1000, 91, 4))}


def centernet(rng: Rng) -> Tensors:
    boxes, scores = camera(rng, 128 * 128, 80)
    rows = {"heatmap": logit(scores), "size": boxes[:, 2:] / 4, "offset": boxes[:, :2] % 1}
    return {name: values.T.reshape(-1, 128, 128) for name, values in rows.items()}


def plain(rng: Rng, centred: bool = False, classes_first: bool = False) -> Tensors:
    boxes, scores = camera(rng, 8400, 80)
    return {
        "scores": scores.T if classes_first else scores,
        "boxes": boxes if centred else corners(boxes),
    }


SCENES: dict[str, Callable[[Rng], Tensors]] = {
    "pointpillars-apollo": partial(pillars, width=468, height=468, threshold=0.5),
    "pointpillars-openpcdet": partial(pillars, width=216, height=248, threshold=0.1),
    "centerpoint-autoware": partial(centre_grids, classes=5, side=480, cell=0.32),
    "transfusion-autoware": transfusion,
    "bevfusion-autoware": bevfusion,
    "centerpoint": centerpoint,
    "centerpoint-circle": centerpoint,
    "yolox": yolox,
    "yolov5": yolov5,
    "yolov5-validate": yolov5,
    "yolov8": yolov8,
    "yolov8-validate": yolov8,
    "yolo-obb": yolo_obb,
    "yolov10": yolov10,
    "rtdetr": partial(queries, rows=300, classes=80),
    "detr": partial(queries, rows=100, classes=92),
    "ssd": ssd,
    "ssd-torchvision": partial(anchored, rows=8732, classes=90, background=0),
    "retinanet": partial(pyramid, classes=91, anchors=9, finest=8),
    "rpn": partial(pyramid, classes=1, anchors=3, finest=4),
    "faster-rcnn": faster_rcnn,
    "centernet": centernet,
    "classifier": lambda rng: {"scores": rng.normal(0, 3, 1000)},
    "onnx": partial(plain, classes_first=True),
    "onnx-centre": partial(plain, centred=True, classes_first=True),
    "efficientnms": plain,
    "efficientnms-centre": partial(plain, centred=True),
}
