"""Seeded detector outputs. Four boxes in five scatter round an object; the rest are clutter."""

from typing import Any

import numpy as np

Rng = np.random.Generator
CLUTTER = 0.2


def log_uniform(rng: Rng, least: float, most: float, shape: tuple[int, ...]) -> Any:
    return least * (most / least) ** rng.random(shape)


def any_size(rng: Rng, least: int, most: int) -> int:
    """Every magnitude is as likely. `least` wins if the two disagree."""
    return round(float(log_uniform(rng, least, max(least, most), ())))


def image_boxes(
    rng: Rng, n: int, objects: int, classes: int, extent: float
) -> tuple[Any, Any, Any]:
    """Boxes as cx cy w h, their scores, and their labels."""
    owners, stray = rng.integers(objects, size=n), rng.random(n) < CLUTTER
    centres = rng.uniform(0, extent, (objects, 2))[owners]
    sides = (log_uniform(rng, 12, 240, (objects, 1)) * rng.uniform(0.7, 1.4, (objects, 2)))[owners]
    near = np.c_[rng.normal(centres, 0.06 * sides), sides * rng.lognormal(0, 0.08, (n, 2))]
    anywhere = np.c_[rng.uniform(0, extent, (n, 2)), log_uniform(rng, 8, 160, (n, 2))]
    scores = np.where(stray, rng.uniform(0.05, 0.4, n), rng.uniform(0.3, 1, n))
    own_labels = rng.integers(classes, size=objects)[owners]
    labels = np.where(stray, rng.integers(classes, size=n), own_labels)
    boxes = np.where(stray[:, None], anywhere, near)
    return np.asarray(boxes, "f4"), np.asarray(scores, "f4"), np.asarray(labels, "i4")


def corners(boxes: Any) -> Any:
    return np.c_[boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]


def lidar_boxes(rng: Rng, n: int, objects: int) -> tuple[Any, Any]:
    """Cars, people, cyclists and lorries within 75 m, as x y z dx dy dz yaw; and their scores."""
    kinds = [(4.5, 1.9, 1.6), (0.8, 0.7, 1.7), (1.8, 0.6, 1.7), (10, 2.6, 3.3)]
    owners, stray = rng.integers(objects, size=n), rng.random((n, 1)) < CLUTTER
    near = rng.normal(rng.uniform(-75, 75, (objects, 2))[owners], 0.15)
    sizes = rng.choice(kinds, objects, p=(0.6, 0.25, 0.1, 0.05))[owners] * rng.lognormal(
        0, 0.05, (n, 3)
    )
    yaws = rng.normal(rng.uniform(-np.pi, np.pi, objects)[owners], 0.05)
    boxes = np.c_[
        np.where(stray, rng.uniform(-75, 75, (n, 2)), near), rng.normal(0, 0.15, n), sizes, yaws
    ]
    scores = np.where(stray[:, 0], rng.uniform(0.1, 0.4, n), rng.uniform(0.3, 1, n))
    return boxes.astype("f4"), scores.astype("f4")


def yolo_output(rng: Rng, anchors: int, classes: int, passing: int, objects: int) -> Any:
    """[4 + classes, anchors], in which `passing` anchors have a score above 0.25."""
    boxes, scores, labels = image_boxes(rng, anchors, objects, classes, 640)
    output = np.r_[boxes.T, rng.random((classes, anchors), np.float32) / 50]
    raised = rng.permutation(np.flatnonzero(scores > 0.25))[:passing]
    output[4 + labels[raised], raised] = scores[raised]
    return output


def pillars_outputs(rng: Rng, width: int, height: int, objects: int) -> list[Any]:
    """Scores, boxes, directions and anchors: six anchors in each 0.32 m cell, and three classes.

    An object raises one class in the nine cells round it, whose boxes point back at it.
    """
    sizes = np.repeat([(1.6, 3.9, 1.56), (0.6, 0.8, 1.73), (0.6, 1.76, 1.73)], 2, axis=0)
    anchors = np.empty((height, width, 6, 7), np.float32)
    anchors[..., 0] = 0.32 * (np.arange(width)[:, None] + 0.5)
    anchors[..., 1] = 0.32 * (np.arange(height)[:, None, None] - height / 2 + 0.5)
    anchors[..., 2:] = np.c_[np.full(6, -1.7), sizes, np.arange(6) % 2 * np.pi / 2]
    scores, boxes, directions = (
        rng.standard_normal((height, width, 6, c), np.float32) for c in (3, 7, 2)
    )
    scores, boxes = scores * 0.8 - 7, boxes * 0.05
    for y, x, label in rng.integers(0, (height - 2, width - 2, 3), (objects, 3)):
        window = anchors[y : y + 3, x : x + 3]
        diagonals = np.linalg.norm(window[..., 3:5], axis=-1, keepdims=True)
        scores[y : y + 3, x : x + 3, :, label] = rng.normal(0, 1.5, (3, 3, 6))
        boxes[y : y + 3, x : x + 3, :, :2] += (window[1, 1, 0, :2] - window[..., :2]) / diagonals
    return [array.reshape(height * width * 6, -1) for array in (scores, boxes, directions, anchors)]
