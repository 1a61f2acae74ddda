"""Suppression in plain NumPy and float64, sharing nothing with the library."""

from dataclasses import dataclass, field, replace

import numpy as np


class CloseCall(Exception):
    """Rounding could decide a comparison, so the scene proves nothing."""


def above(values, threshold, margin=2e-5):
    """`>` and `>=` alike, since a value on the threshold is refused."""
    if np.any(np.abs(values - threshold) <= margin * np.abs(threshold)):
        raise CloseCall
    return values > threshold


@dataclass
class Found:
    """Candidates, one to a row of each array."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    indices: np.ndarray
    segments: np.ndarray = None
    extras: list = field(default_factory=list)
    passed: int = 0

    def __len__(self):
        return len(self.scores)

    def __getitem__(self, rows):
        arrays = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays, extras=[extra[rows] for extra in self.extras])


def ranked(found, most=None):
    """Best first, once the filters are done."""
    order = np.argsort(-found.scores)[:most]
    scores = np.sort(found.scores)[::-1][: None if most is None else most + 1]
    if np.any(scores[:-1] - scores[1:] <= 5e-7 * np.abs(scores[1:])):
        raise CloseCall
    return replace(found[order], passed=len(found))


def best_of_each(found, groups, count):
    place = np.zeros(len(found), int)
    for group in np.unique(groups):
        place[groups == group] = np.arange(np.sum(groups == group))
    return found[place < count]


def from_above(boxes):
    """x, y, w, h and yaw."""
    if boxes.shape[-1] == 4:
        low, high = boxes[..., :2], boxes[..., 2:]
        return np.concatenate([(low + high) / 2, abs(high - low), 0 * low[..., :1]], -1)
    return boxes if boxes.shape[-1] == 5 else boxes[..., [0, 1, 3, 4, 6]]


def iou(a, others, offset=0):
    a, b = from_above(a), from_above(others)
    high = np.minimum(a[:2] + a[2:4] / 2, b[:, :2] + b[:, 2:4] / 2)
    low = np.maximum(a[:2] - a[2:4] / 2, b[:, :2] - b[:, 2:4] / 2)
    shared = (high - low + offset).clip(0).prod(1)
    union = (a[2:4] + offset).prod() + (b[:, 2:4] + offset).prod(1) - shared
    return np.divide(shared, union, out=0 * union, where=union > 0)


def hull(a, others, offset=0):
    def enclose(boxes):
        x, y, w, h, yaw = from_above(boxes).T
        c, s = abs(np.cos(yaw)), abs(np.sin(yaw))
        return np.stack([x, y, w * c + h * s, w * s + h * c, 0 * x], -1)

    return iou(enclose(a), enclose(others), offset)


def outline(x, y, w, h, yaw):
    """Anticlockwise, as complex numbers."""
    corners = np.array([w + h * 1j, -w + h * 1j, -w - h * 1j, w - h * 1j]) / 2
    return (x + y * 1j + corners * np.exp(yaw * 1j)).tolist()


def shared_area(polygon, window):
    for start, end in zip(window, window[1:] + window[:1], strict=True):
        sides = [((point - start) / (end - start)).imag for point in polygon]
        inside = []
        for i, (point, side) in enumerate(zip(polygon, sides, strict=True)):
            if (side >= 0) != (sides[i - 1] >= 0):
                inside.append(point + (polygon[i - 1] - point) * side / (side - sides[i - 1]))
            if side >= 0:
                inside.append(point)
        polygon = inside
    return sum((polygon[i - 1].conjugate() * p).imag for i, p in enumerate(polygon)) / 2


def distance(a, others):
    return np.hypot(*(from_above(others)[:, :2] - from_above(a)[:2]).T)


def rotated(a, others):
    a, others = from_above(a), from_above(others)
    overlaps = np.zeros(len(others))
    reach = (np.hypot(*a[2:4]) + np.hypot(*others[:, 2:4].T)) / 2
    for i in np.flatnonzero(distance(a, others) < reach):
        shared = shared_area(outline(*others[i]), outline(*a))
        overlaps[i] = shared / (a[2] * a[3] + others[i, 2] * others[i, 3] - shared)
    return overlaps


def probiou(a, others):
    """One minus the Hellinger distance, by way of the Bhattacharyya distance."""

    def covariance(boxes):
        _, _, w, h, yaw = boxes.T
        c, s = np.cos(yaw), np.sin(yaw)
        axes = np.moveaxis(np.array([[c * w, -s * h], [s * w, c * h]]), -1, 0)
        return axes @ axes.transpose(0, 2, 1) / 12

    a, others = from_above(a)[None], from_above(others)
    first, second = covariance(a), covariance(others)
    mean, gap = (first + second) / 2, others[:, :2] - a[:, :2]
    apart = np.einsum("ni,nij,nj->n", gap, np.linalg.inv(mean), gap) / 8
    unlike = np.log(np.linalg.det(mean) / np.sqrt(np.linalg.det(first) * np.linalg.det(second))) / 2
    return 1 - np.sqrt((1 - np.exp(-apart - unlike)).clip(0))


def nms(found, metric, threshold, groups=0, fast=False, reach=None):
    """Greedy or fast. `threshold` and `groups` may differ by candidate."""
    groups, threshold = (np.broadcast_to(each, len(found)) for each in (groups, threshold))
    kept = np.ones(len(found), bool)
    for i, box in enumerate(found.boxes):
        if not (fast or kept[i]):
            continue
        later = i + 1 + np.flatnonzero((kept & (groups == groups[i]))[i + 1 :])
        if reach is not None:
            later = later[~above(distance(box, found.boxes[later]), reach)]
        values = metric(box, found.boxes[later])
        beyond = above(values, threshold[i], 1e-4) if threshold[i] else values > 0
        kept[later[beyond != (metric is distance)]] = False
    return found[kept]


def soft_nms(found, metric, threshold=0.3, groups=0, sigma=None, floor=0.001):
    """Linear, unless there is a sigma."""
    groups = np.broadcast_to(groups, len(found))
    scores, left, order = found.scores.copy(), np.arange(len(found)), []
    while len(left := left[above(scores[left], floor, 1e-4)]):
        left = left[np.argsort(-scores[left])]
        above(scores[left[1:2]], scores[left[0]], 1e-5)
        best, left = left[0], left[1:]
        order.append(best)
        overlap = metric(found.boxes[best], found.boxes[left]) * (groups[left] == groups[best])
        if sigma:
            scores[left] *= np.exp(-(overlap**2) / sigma)
        else:
            scores[left] *= np.where(above(overlap, threshold), 1 - overlap, 1)
    return replace(found, scores=scores)[np.array(order, int)]
