"""Each preset's formulas for one image, in plain NumPy and float64."""

from dataclasses import replace
from functools import partial

import numpy as np
from reference_nms import (
    Found,
    above,
    best_of_each,
    distance,
    hull,
    iou,
    nms,
    probiou,
    ranked,
    rotated,
)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def best_class(boxes, scores, extras=()):
    rows = np.arange(len(scores))
    return Found(boxes, scores.max(1), scores.argmax(1), rows, 0 * rows, list(extras))


def every_class(boxes, scores, extras=()):
    rows, labels = np.indices(scores.shape).reshape(2, -1)
    boxes = boxes[rows, labels] if boxes.ndim == 3 else boxes[rows]
    return Found(boxes, scores.ravel(), labels, rows, 0 * rows, [extra[rows] for extra in extras])


def passing(found, threshold):
    return found[above(found.scores, threshold, 2e-6)]


def joined(parts, rows, first_labels=None):
    """Levels or tasks, of `rows` each."""
    for s, part in enumerate(parts):
        part.indices = part.indices + sum(rows[:s])
        part.labels = part.labels + (first_labels[s] if first_labels else 0)
        part.segments = part.segments + s
    names = ("boxes", "scores", "labels", "indices", "segments")
    extras = [np.concatenate(each) for each in zip(*(p.extras for p in parts), strict=True)]
    return Found(*(np.concatenate([getattr(p, name) for p in parts]) for name in names), extras)


def corners(centre, size):
    return np.concatenate([centre - size / 2, centre + size / 2], -1)


def cells(height, width):
    """The ix and iy of each row."""
    return np.indices((height, width)).reshape(2, -1)[::-1].T


def by_row(grid):
    return grid.reshape(len(grid), -1).T


def unletterbox(found, image, clip):
    if image is None:
        return found
    boxes = (found.boxes - np.tile(image[:2], 2)) * np.tile(image[2:4], 2)
    return replace(found, boxes=boxes.clip(0, np.tile(image[4:], 2)) if clip else boxes)


def pillar_boxes(t, anchors):
    xy = t[:, :2] * np.hypot(anchors[:, 3:4], anchors[:, 4:5]) + anchors[:, :2]
    z = t[:, 2] * anchors[:, 5] + anchors[:, 2]
    return np.column_stack([xy, z, np.exp(t[:, 3:6]) * anchors[:, 3:6], t[:, 6] + anchors[:, 6]])


def apollo(scores, boxes, directions, anchors, mask):
    boxes = pillar_boxes(boxes, anchors)
    boxes[:, 2] += anchors[:, 5] / 2 - boxes[:, 5] / 2
    boxes[:, 6] += np.pi * (directions.argmax(1) == 0)
    return nms(ranked(passing(best_class(boxes, sigmoid(scores))[mask != 0], 0.5)), hull, 0.5)


def openpcdet(scores, boxes, directions, anchors):
    boxes, period = pillar_boxes(boxes, anchors), 2 * np.pi / directions.shape[1]
    boxes[:, 6] = (boxes[:, 6] - 0.78539) % period + 0.78539 + directions.argmax(1) * period
    return nms(ranked(passing(best_class(boxes, sigmoid(scores)), 0.1), 4096), rotated, 0.01)[:500]


def autoware(found, rot):
    norms = np.hypot(*rot[found.indices].T)
    found = nms(ranked(found[(found.labels == 4) | above(norms, 0.3)]), distance, 0.5)
    return nms(found, rotated, 0.1, found.labels == 4, fast=True, reach=10)


def centerpoint_autoware(heatmap, offset, z, dim, rot, vel):
    xy = (cells(*heatmap.shape[1:]) + by_row(offset)[:, :2]) * 0.32 - 76.8
    offset, z, dim, rot, vel = map(by_row, (offset, z, dim, rot, vel))
    yaw = -np.arctan2(rot[:, 0], rot[:, 1]) - np.pi / 2
    boxes = np.column_stack([xy, z[:, 0], np.exp(dim[:, [1, 0, 2]]), yaw])
    variances = [each[:, each.shape[1] // 2 :] for each in (offset, z, dim, rot, vel)]
    found = passing(best_class(boxes, sigmoid(by_row(heatmap)), [vel[:, :2], *variances]), 0.35)
    return autoware(found[~above(np.hypot(*found.boxes[:, :2].T), 200)], rot[:, :2])


def query_boxes(t, rot, cell, origin):
    return np.column_stack(
        [t[:, :2] * cell + origin, t[:, 2], np.exp(t[:, 3:6]), np.arctan2(*rot.T)]
    )


def transfusion(scores, boxes, rot):
    found = best_class(query_boxes(boxes.T, rot.T, 0.96, -92.16), scores.T, [boxes[6:].T])
    return autoware(passing(found, 0.1), rot.T)


def bevfusion(scores, labels, boxes):
    rot = boxes[6:8].T
    found = best_class(query_boxes(boxes.T, rot, 1.36, -122.4), scores[:, None], [boxes[8:].T])
    found = replace(found, labels=labels)[(labels >= 0) & (labels < 5)]
    return autoware(passing(found, 0.1), rot)


def centerpoint(heatmap, offset, z, dim, rot, vel, circle=False):
    parts = []
    for task, scores in enumerate(heatmap):
        xy = (cells(*scores.shape[1:]) + by_row(offset[task])) * 0.8 - 51.2
        sizes, yaw = np.exp(by_row(dim[task])), np.arctan2(*by_row(rot[task]).T)
        boxes = np.column_stack([xy, by_row(z[task]), sizes, yaw])
        parts.append(every_class(boxes, sigmoid(by_row(scores)), [by_row(vel[task])]))
    first_labels = np.cumsum([0, *map(len, heatmap)]).tolist()
    found = passing(joined(parts, [each[0].size for each in heatmap], first_labels), 0.1)
    found = ranked(found[~above(abs(found.boxes[:, :3]), np.array([61.2, 61.2, 10])).any(1)])
    found.boxes[:, 2] -= found.boxes[:, 5] / 2
    found = best_of_each(found, found.segments, 500)
    radii = np.sqrt([4, 12, 10, 1, 0.85, 0.175])[found.segments]
    found = nms(found, *((distance, radii) if circle else (rotated, 0.2)), found.segments)
    return best_of_each(found, found.segments, 83)


def yolox(output, image, size=(640, 640), strides=(8, 16, 32)):
    grids = [cells(size[1] // stride, size[0] // stride) for stride in strides]
    stride = np.repeat(strides, [len(grid) for grid in grids])[:, None]
    boxes = corners(
        (output[:, :2] + np.concatenate(grids)) * stride, np.exp(output[:, 2:4]) * stride
    )
    found = ranked(passing(every_class(boxes, output[:, 4:5] * output[:, 5:]), 0.3))
    return unletterbox(nms(found, iou, 0.7), image, True)


def yolo(output, image, *, version, mode, score, overlap, max_out):
    rows = output if version == 5 else output.T
    scores = rows[:, 4:5] * rows[:, 5:] if version == 5 else rows[:, 4:]
    found = ranked(passing(mode(corners(rows[:, :2], rows[:, 2:4]), scores), score), 30000)
    return unletterbox(nms(found, iou, overlap, found.labels)[:max_out], image, True)


def yolo_obb(output, image):
    found = ranked(passing(best_class(output[[0, 1, 2, 3, -1]].T, output[4:-1].T), 0.25), 30000)
    found = nms(found, probiou, 0.7, found.labels, fast=True)[:300]
    return replace(
        found, boxes=(found.boxes - [*image[:2], 0, 0, 0]) * [*image[2:4], *image[2:4], 1]
    )


def yolov10(output, image):
    found = passing(every_class(output[:, :4], output[:, 4:]), 0.25)
    return unletterbox(ranked(found, 300), image, True)


def rtdetr(scores, boxes, image):
    found = every_class(corners(boxes[:, :2], boxes[:, 2:]), sigmoid(scores))
    return unletterbox(ranked(found, 300), image, False)


def detr(scores, boxes, image):
    found = best_class(corners(boxes[:, :2], boxes[:, 2:]), softmax(scores)[:, :-1])
    return unletterbox(ranked(found), image, False)


def ssd(scores, boxes, anchors):
    centre = boxes[:, :2] / 10 * anchors[:, 2:] + anchors[:, :2]
    size = np.exp(boxes[:, 2:] / 5) * anchors[:, 2:]
    found = every_class(corners(centre[:, ::-1], size[:, ::-1]), sigmoid(scores))
    found = ranked(passing(found[found.labels != 0], 0.01))
    return nms(found, iou, 0.6, found.labels)[:100]


def torchvision_boxes(t, anchors, image, weights=(1, 1, 1, 1)):
    t, anchors = t / weights, anchors[:, None] if t.ndim == 3 else anchors
    unit = anchors[..., 2:] - anchors[..., :2]
    size = np.exp(np.minimum(t[..., 2:], np.log(1000 / 16))) * unit
    return corners(t[..., :2] * unit + anchors[..., :2] + unit / 2, size).clip(
        0, np.tile(image[4:], 2)
    )


def large_enough(found, side):
    return found[above(found.boxes[:, 2:] - found.boxes[:, :2], side, 0.1).all(1)]


def ssd_torchvision(scores, boxes, anchors, image):
    found = every_class(torchvision_boxes(boxes, anchors, image, (10, 10, 5, 5)), softmax(scores))
    found = ranked(passing(found[found.labels != 0], 0.01))
    found = best_of_each(found, found.labels, 400)
    return unletterbox(nms(found, iou, 0.45, found.labels)[:200], image, False)


def pyramid(scores, boxes, anchors, image):
    parts = [
        every_class(torchvision_boxes(t, priors, image), sigmoid(logits))
        for logits, t, priors in zip(scores, boxes, anchors, strict=True)
    ]
    return joined(parts, [len(level) for level in scores])


def retinanet(scores, boxes, anchors, image):
    found = ranked(passing(pyramid(scores, boxes, anchors, image), 0.05))
    found = best_of_each(found, found.segments, 1000)
    return unletterbox(nms(found, iou, 0.5, found.labels)[:300], image, False)


def rpn(scores, boxes, anchors, image):
    found = ranked(large_enough(pyramid(scores, boxes, anchors, image), 0.001))
    found = best_of_each(found, found.segments, 1000)
    return unletterbox(nms(found, iou, 0.7, found.segments)[:1000], image, False)


def faster_rcnn(scores, boxes, anchors, image):
    found = every_class(torchvision_boxes(boxes, anchors, image, (10, 10, 5, 5)), softmax(scores))
    found = ranked(large_enough(passing(found[found.labels != 0], 0.05), 0.01))
    return unletterbox(nms(found, iou, 0.5, found.labels)[:100], image, False)


def centernet(heatmap, size, offset=None):
    padded = np.pad(heatmap, ((0, 0), (1, 1), (1, 1)), constant_values=-np.inf)
    highest = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2)).max((3, 4))
    centre = cells(*heatmap.shape[1:]) + (0.5 if offset is None else by_row(offset))
    found = every_class(corners(centre * 4, by_row(size) * 4), sigmoid(by_row(heatmap)))
    return ranked(found[by_row(heatmap == highest).ravel()], 100)


def classifier(scores, max_out=5):
    return ranked(every_class(np.zeros((1, 0)), softmax(scores)[None]), max_out)


def onnx(scores, boxes, centre=False, max_kept=12, overlap=0.5):
    boxes = corners(boxes[:, :2], boxes[:, 2:]) if centre else boxes[:, [1, 0, 3, 2]]
    found = ranked(every_class(boxes, scores.T))
    found = nms(found, iou, overlap, found.labels)
    return best_of_each(found, found.labels, max_kept)


def efficientnms(scores, boxes, anchors):
    found = ranked(passing(every_class(boxes + anchors[:, None], scores), 0.5))
    return nms(found, iou, 0.5, found.labels)[:100]


def efficientnms_centre(scores, boxes):
    found = ranked(passing(every_class(corners(boxes[:, :2], boxes[:, 2:]), scores), 0.5))
    return nms(found, iou, 0.5, found.labels)[:100]


def custom(scores, boxes):
    return ranked(best_class(boxes, scores), 40)


HEADS = {
    "pointpillars-apollo": apollo,
    "pointpillars-openpcdet": openpcdet,
    "centerpoint-autoware": centerpoint_autoware,
    "transfusion-autoware": transfusion,
    "bevfusion-autoware": bevfusion,
    "centerpoint": centerpoint,
    "centerpoint-circle": partial(centerpoint, circle=True),
    "yolox": yolox,
    "yolov5": partial(yolo, version=5, mode=best_class, score=0.25, overlap=0.45, max_out=1000),
    "yolov5-validate": partial(
        yolo, version=5, mode=every_class, score=0.001, overlap=0.6, max_out=300
    ),
    "yolov8": partial(yolo, version=8, mode=best_class, score=0.25, overlap=0.7, max_out=300),
    "yolov8-validate": partial(
        yolo, version=8, mode=every_class, score=0.001, overlap=0.7, max_out=300
    ),
    "yolo-obb": yolo_obb,
    "yolov10": yolov10,
    "rtdetr": rtdetr,
    "detr": detr,
    "ssd": ssd,
    "ssd-torchvision": ssd_torchvision,
    "retinanet": retinanet,
    "rpn": rpn,
    "faster-rcnn": faster_rcnn,
    "centernet": centernet,
    "classifier": classifier,
    "onnx": onnx,
    "onnx-centre": partial(onnx, centre=True),
    "efficientnms": efficientnms,
    "efficientnms-centre": efficientnms_centre,
    "custom": custom,
}
