"""Seeded tensors of one image for each preset, with many candidates round each object."""

from functools import partial

import numpy as np
from reference_heads import cells, corners, sigmoid

LETTERBOX = np.array([0, 80, 1.5, 1.5, 900, 700])
RESIZED = np.array([0, 0, 1.25, 1.25, 600, 500])


def crowd(rng, n, objects, extent, size, jitter=0.08):
    """Boxes as centre, size and yaw, and the object that each is of. One in ten is clutter."""
    owner = np.where(rng.random(n) < 0.1, objects + np.arange(n), rng.integers(objects, size=n))
    sizes = rng.uniform(size / 3, size, (objects + n, 2))[owner] * rng.lognormal(0, jitter, (n, 2))
    centre = rng.uniform(*extent, (objects + n, 2))[owner] + sizes * rng.normal(0, jitter, (n, 2))
    return centre, sizes, rng.uniform(-4, 4, objects + n)[owner] + rng.normal(0, 0.1, n), owner


def logits(rng, owner, classes, hot, least=-3.5):
    """Well apart. The `hot` rows favour their object's class, and a fifth of them a second."""
    rows = np.flatnonzero(hot)
    raised = np.zeros((len(owner), classes), bool)
    raised[rows, owner[rows] % classes] = raised[rows[::5], (owner[rows[::5]] + 1) % classes] = True
    values = np.empty(raised.shape)
    values[raised] = rng.permutation(np.linspace(least, 3, raised.sum()))
    values[~raised] = rng.permutation(np.linspace(-12, -8, (~raised).sum()))
    return values


def scored_crowd(rng, n, classes, hot, objects=30, extent=(0, 640), size=150, least=-3.5):
    centre, sizes, yaw, owner = crowd(rng, n, objects, extent, size)
    return centre, sizes, yaw, logits(rng, owner, classes, rng.random(n) < hot / n, least)


def pillars(rng, hot, bins=2, masked=False):
    n = 6001
    centre, size, yaw, scores = scored_crowd(rng, n, 3, hot, 60, (-150, 150), 5, -2.5)
    anchors = np.column_stack(
        [
            centre.round(),
            rng.normal(-1, 0.3, n),
            rng.uniform(1, 4, (n, 3)),
            np.arange(n) % 2 * np.pi / 2,
        ]
    )
    moves = (centre - anchors[:, :2]) / np.hypot(anchors[:, 3:4], anchors[:, 4:5])
    heights = rng.normal(0, 0.3, (2, n))
    boxes = np.column_stack(
        [moves, heights[0], np.log(size / anchors[:, 3:5]), heights[1], yaw - anchors[:, 6]]
    )
    mask = {"mask": rng.integers(-1, 4, n, "i4")} if masked else {}
    return dict(
        scores=scores, boxes=boxes, directions=rng.normal(size=(n, bins)), anchors=anchors, **mask
    )


def heading(rng, yaw):
    return np.stack([np.sin(yaw), np.cos(yaw)]) * rng.uniform(0.1, 1.2, len(yaw))


def centre_grid(rng, classes, cell, origin, extent, objects, hot, longest=5, shape=(36, 44)):
    n = shape[0] * shape[1]
    centre, size, yaw, scores = scored_crowd(rng, n, classes, hot, objects, extent, longest, -2.5)
    rows = {
        "heatmap": scores.T,
        "offset": ((centre - origin) / cell - cells(*shape)).T,
        "z": rng.normal(0, 5, (1, n)),
        "dim": np.log([*size.T, rng.uniform(1, 3, n)]),
        "rot": heading(rng, yaw),
        "vel": rng.normal(size=(2, n)),
    }
    return {name: values.reshape(-1, *shape) for name, values in rows.items()}


def centerpoint_autoware(rng):
    grids = centre_grid(rng, 5, 0.32, -76.8, (70, 160), 40, 700, 24)
    doubled = {name: np.concatenate([g, rng.normal(size=g.shape)]) for name, g in grids.items()}
    return doubled | {"heatmap": grids["heatmap"]}


def centerpoint(rng):
    """The first task has more than its 500, and the second more than its 83."""
    sizes = zip((1, 2, 2, 1, 2, 2), (8, 150, 9, 9, 9, 9), (900, 400, 90, 90, 90, 90), strict=True)
    tasks = [centre_grid(rng, c, 0.8, -51.2, (-66, 66), objects, hot) for c, objects, hot in sizes]
    for task in tasks:
        task["heatmap"] += rng.uniform(0, 0.05)
    return {name: [task[name] for task in tasks] for name in tasks[0]}


def queries(rng, n, cell, origin):
    centre, size, yaw, scores = scored_crowd(rng, n, 5, 0.9 * n, 15, (-30, 30), 24)
    boxes = np.column_stack(
        [(centre - origin) / cell, rng.normal(size=n), np.log(size), rng.random(n)]
    )
    return sigmoid(scores.T), boxes.T, heading(rng, yaw), rng.normal(size=(2, n))


def transfusion(rng):
    scores, boxes, rot, vel = queries(rng, 200, 0.96, -92.16)
    return {"scores": scores, "boxes": np.concatenate([boxes, vel]), "rot": rot}


def bevfusion(rng):
    scores, *boxes = queries(rng, 500, 1.36, -122.4)
    labels = np.where(rng.random(500) < 0.1, rng.choice([-1, 5, 2**40], 500), scores.argmax(0))
    return {"scores": scores.max(0), "labels": labels, "boxes": np.concatenate(boxes)}


def yolox(rng, size=(640, 640), strides=(8, 16, 32)):
    grids = [cells(size[1] // stride, size[0] // stride) for stride in strides]
    stride = np.repeat(strides, [len(grid) for grid in grids])[:, None]
    centre, sizes, _, scores = scored_crowd(rng, len(stride), 4, 600)
    columns = (
        centre / stride - np.concatenate(grids),
        np.log(sizes / stride),
        rng.uniform(0.4, 1, len(stride)),
    )
    return {"output": np.column_stack([*columns, sigmoid(scores)]), "image": LETTERBOX}


def yolo(rng, form, least=-3.5):
    centre, size, yaw, scores = scored_crowd(rng, 2100, 7, 600, least=least)
    scores = sigmoid(scores)
    outputs = {
        "v5": np.column_stack([centre, size, rng.uniform(0.4, 1, len(yaw)), scores]),
        "v8": np.column_stack([centre, size, scores]).T,
        "obb": np.column_stack([centre, size, scores, yaw]).T,
        "v10": np.column_stack([corners(centre, size), scores]),
    }
    return {"output": outputs[form], "image": LETTERBOX}


def detr(rng, n, classes, blur):
    centre, size, _, scores = scored_crowd(rng, n, classes, n, extent=(0, 1), size=0.3)
    scores = scores / 2 + rng.normal(0, blur, scores.shape)
    scores[::2, -1] += 4 * blur
    return {
        "scores": scores,
        "boxes": np.hstack([centre, size]),
        "image": np.array([0, 0, 640, 480, 640, 480.0]),
    }


def anchored(rng, n, classes, hot, weights=(1, 1, 1, 1), objects=20, least=-3.5):
    """Corner anchors. A few boxes lie outside the image, and a few reach the clamp."""
    centre, size, _, scores = scored_crowd(rng, n, classes, hot, objects, (-30, 620), least=least)
    unit = size * rng.lognormal(0, 0.3, (n, 2))
    origin = centre + unit * rng.normal(0, 0.2, (n, 2))
    deltas = np.hstack([(centre - origin) / unit, np.log(size / unit)])
    unit[::97], deltas[::97, 2:] = 2, 5
    return {
        "scores": scores,
        "boxes": deltas * weights,
        "anchors": corners(origin, unit),
        "image": RESIZED,
    }


def ssd(rng):
    tensors = anchored(rng, 1917, 6, 700, (10, 10, 5, 5), least=-5)
    low, high = tensors["anchors"][:, :2] / 640, tensors["anchors"][:, 2:] / 640
    anchors = np.hstack([(low + high) / 2, high - low])[:, [1, 0, 3, 2]]
    return {
        "scores": tensors["scores"],
        "boxes": tensors["boxes"][:, [1, 0, 3, 2]],
        "anchors": anchors,
    }


def with_background(rng, tensors):
    return tensors | {
        "scores": np.column_stack([rng.normal(size=len(tensors["scores"])), tensors["scores"]])
    }


def ssd_torchvision(rng):
    tensors = anchored(rng, 2000, 1, 600, (10, 10, 5, 5), least=-5)
    tensors["scores"] = np.column_stack([tensors["scores"], rng.normal(-8, 2, 2000)])
    return with_background(rng, tensors)


def pyramid(rng, classes, hot):
    """The first level has more than its 1000."""
    whole = anchored(rng, 2400, classes, hot, objects=8)
    return {k: v if k == "image" else np.split(v, [1800, 2250]) for k, v in whole.items()}


def faster_rcnn(rng):
    tensors = with_background(rng, anchored(rng, 500, 4, 400, (10, 10, 5, 5)))
    return tensors | {"boxes": tensors["boxes"][:, None] + rng.normal(0, 0.3, (500, 5, 4))}


def centernet(rng, shape=(30, 41)):
    spots = rng.uniform(0, 1, (3, 50, 1, 2)) * shape[::-1]
    hills = (
        3
        - np.hypot(*np.moveaxis(cells(*shape) - spots, -1, 0)).min(1)
        - rng.random((3, shape[0] * shape[1]))
    )
    return {
        "heatmap": hills.reshape(3, *shape),
        "size": rng.uniform(2, 20, (2, *shape)),
        "offset": rng.random((2, *shape)),
    }


def onnx(rng, centre=False):
    middle, size, _, scores = scored_crowd(rng, 300, 3, 200)
    flipped = corners(middle, size * rng.choice([-1, 1], size.shape))
    return {"scores": scores.T, "boxes": np.hstack([middle, size]) if centre else flipped}


def efficientnms(rng):
    centre, size, _, scores = scored_crowd(rng, 1000, 4, 600)
    return {
        "scores": sigmoid(scores),
        "boxes": rng.normal(0, 3, (1000, 4, 4)),
        "anchors": corners(centre, size),
    }


def efficientnms_centre(rng):
    centre, size, _, scores = scored_crowd(rng, 1000, 4, 600)
    return {"scores": sigmoid(scores), "boxes": np.hstack([centre, size])}


def plain_boxes(rng, width=4, n=300):
    centre, size, yaw, scores = scored_crowd(rng, n, 3, n, 12)
    solid = np.column_stack([centre, yaw, size, size[:, 0], yaw])
    boxes = {4: corners(centre, size), 5: solid[:, [0, 1, 3, 4, 6]], 7: solid}
    return {"scores": sigmoid(scores), "boxes": boxes[width]}


SCENES = {
    "pointpillars-apollo": partial(pillars, hot=1500, masked=True),
    "pointpillars-openpcdet": partial(pillars, hot=4700),
    "centerpoint-autoware": centerpoint_autoware,
    "transfusion-autoware": transfusion,
    "bevfusion-autoware": bevfusion,
    "centerpoint": centerpoint,
    "centerpoint-circle": centerpoint,
    "yolox": yolox,
    "yolov5": partial(yolo, form="v5"),
    "yolov5-validate": partial(yolo, form="v5", least=-7.5),
    "yolov8": partial(yolo, form="v8"),
    "yolov8-validate": partial(yolo, form="v8", least=-7.5),
    "yolo-obb": partial(yolo, form="obb"),
    "yolov10": partial(yolo, form="v10"),
    "rtdetr": partial(detr, n=300, classes=80, blur=0),
    "detr": partial(detr, n=100, classes=92, blur=1),
    "ssd": ssd,
    "ssd-torchvision": ssd_torchvision,
    "retinanet": partial(pyramid, classes=3, hot=1500),
    "rpn": partial(pyramid, classes=1, hot=2400),
    "faster-rcnn": faster_rcnn,
    "centernet": centernet,
    "classifier": lambda rng: {"scores": rng.normal(0, 3, 1000)},
    "onnx": onnx,
    "onnx-centre": partial(onnx, centre=True),
    "efficientnms": efficientnms,
    "efficientnms-centre": efficientnms_centre,
    "custom": plain_boxes,
}
