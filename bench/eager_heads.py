"""Each preset's steps in eager PyTorch, for one image. Each returns the boxes, their scores and
their labels. torchvision suppresses only upright boxes greedily, so every other metric and rule is
stood in for by that on the boxes' hulls, which is less work."""

from collections.abc import Callable
from functools import cache, partial
from math import log, pi
from typing import Any

from .torch_peers import torch, torchvision

Found = tuple[Any, Any, Any]


def take(found: Found, which: Any) -> Found:
    return found[0][which], found[1][which], found[2][which]


def joined(parts: list[Found]) -> Found:
    boxes, scores, labels = map(torch.cat, zip(*parts, strict=True))
    return boxes, scores, labels


def best_class(scores: Any, threshold: float) -> Found:
    """The rows that pass, in place of boxes."""
    best, labels = scores.max(1)
    rows = (best > threshold).nonzero()[:, 0]
    return rows, best[rows], labels[rows]


def every_class(scores: Any, threshold: float) -> Found:
    rows, labels = (scores > threshold).nonzero().T
    return rows, scores[rows, labels], labels


def best_pairs(scores: Any, count: int) -> Found:
    best, places = scores.flatten().topk(min(count, scores.numel()))
    return places // scores.shape[1], best, places % scores.shape[1]


def capped(found: Found, count: int) -> Found:
    return take(found, found[1].topk(count)[1]) if len(found[1]) > count else found


def corners(centres: Any, sizes: Any) -> Any:
    half = sizes / 2
    return torch.cat([centres - half, centres + half], 1)


def upright(boxes: Any) -> Any:
    if boxes.shape[1] == 4:
        return boxes
    sizes, yaws = boxes[:, 2:4] if boxes.shape[1] == 5 else boxes[:, 3:5], boxes[:, -1:]
    return corners(boxes[:, :2], sizes * yaws.cos().abs() + sizes.flip(1) * yaws.sin().abs())


def suppressed(found: Found, overlap: float, most: int | None, groups: Any = None) -> Found:
    boxes, ops = upright(found[0]), torchvision.ops
    if groups is None:
        return take(found, ops.nms(boxes, found[1], overlap)[:most])
    return take(found, ops.batched_nms(boxes, found[1], groups, overlap)[:most])


def pillar_boxes(t: Any, anchors: Any, turn: Callable[[Any], Any]) -> Any:
    steps = torch.cat([anchors[:, 3:5].norm(dim=1, keepdim=True).expand(-1, 2), anchors[:, 5:6]], 1)
    sizes, yaws = t[:, 3:6].exp() * anchors[:, 3:6], turn(t[:, 6] + anchors[:, 6])
    return torch.cat([t[:, :3] * steps + anchors[:, :3], sizes, yaws[:, None]], 1)


def apollo(scores: Any, boxes: Any, directions: Any, anchors: Any) -> Found:
    rows, best, labels = best_class(scores.sigmoid(), 0.5)
    flips = pi * (1 - directions[rows].argmax(1))
    decoded = pillar_boxes(boxes[rows], anchors[rows], lambda yaws: yaws + flips)
    return suppressed((decoded, best, labels), 0.5, 4096)


def openpcdet(scores: Any, boxes: Any, directions: Any, anchors: Any) -> Found:
    rows, best, labels = capped(best_class(scores.sigmoid(), 0.1), 4096)
    starts = pi * directions[rows].argmax(1) + 0.78539
    decoded = pillar_boxes(boxes[rows], anchors[rows], lambda yaws: (yaws - 0.78539) % pi + starts)
    return suppressed((decoded, best, labels), 0.01, 500)


def grid_boxes(rows: Any, cell: float, *grids: Any) -> Any:
    """From the offsets, z, sizes, and sines and cosines; with the velocities after the yaw."""
    side = grids[0].shape[-1]
    offset, z, dim, rot, vel = (grid.flatten(1)[:, rows] for grid in grids)
    centres = (torch.stack([rows % side, rows // side]) + offset - side / 2) * cell
    return torch.cat([centres, z, dim.exp(), vel, torch.atan2(rot[:1], rot[1:])]).T


def autoware(found: Found, rot: Any) -> Found:
    found = take(found, (rot.norm(dim=0) >= 0.3) | (found[2] == 4))
    found = take(
        found, torchvision.ops.nms(corners(found[0][:, :2], rot.new_ones(1)), found[1], 0.3)
    )
    return suppressed(found, 0.1, 500, found[2] == 4)


def centerpoint_autoware(heatmap: Any, offset: Any, z: Any, dim: Any, rot: Any, vel: Any) -> Found:
    rows, best, labels = best_class(heatmap.flatten(1).T.sigmoid(), 0.35)
    boxes = grid_boxes(rows, 0.32, offset, z, dim, rot, vel)
    return autoware((boxes, best, labels), rot.flatten(1)[:, rows])


def fusion(found: Found, t: Any, rot: Any, cell: float, origin: float) -> Found:
    t, rot = t[:, found[0]], rot[:, found[0]]
    boxes = torch.cat([t[:2] * cell + origin, t[2:3], t[3:6].exp(), torch.atan2(rot[:1], rot[1:])])
    return autoware((boxes.T, *found[1:]), rot)


def transfusion(scores: Any, boxes: Any, rot: Any) -> Found:
    return fusion(best_class(scores.T, 0.1), boxes, rot, 0.96, -92.16)


def bevfusion(scores: Any, labels: Any, boxes: Any) -> Found:
    rows = (scores >= 0.1).nonzero()[:, 0]
    return fusion((rows, scores[rows], labels[rows]), boxes, boxes[6:8], 1.36, -122.4)


def centerpoint(*tensors: Any) -> Found:
    """Six tasks' heatmaps, then their offsets, and so on."""
    tasks, first_label = [], 0
    for heatmap, *grids in (tensors[task::6] for task in range(6)):
        rows, best, labels = capped(every_class(heatmap.flatten(1).T.sigmoid(), 0.1), 500)
        found = grid_boxes(rows, 0.8, *grids), best, labels + first_label
        tasks.append(suppressed(take(found, (found[0][:, :2].abs() <= 61.2).all(1)), 0.2, 83))
        first_label += len(heatmap)
    return joined(tasks)


@cache
def yolox_cells(device: Any) -> Any:
    """Each row's column, line and stride."""
    cells = [(x, y, s) for s in (8, 16, 32) for y in range(640 // s) for x in range(640 // s)]
    return torch.tensor(cells, dtype=torch.float32, device=device)


def yolox(output: Any) -> Found:
    rows, best, labels = every_class(output[:, 5:] * output[:, 4:5], 0.3)
    t, cells = output[rows, :4], yolox_cells(output.device)[rows]
    boxes = corners((t[:, :2] + cells[:, :2]) * cells[:, 2:], t[:, 2:].exp() * cells[:, 2:])
    return suppressed((boxes, best, labels), 0.7, 500)


def by_class(boxes: Any, found: Found, overlap: float, most: int, centred: bool = True) -> Found:
    t = boxes[found[0]]
    t = corners(t[:, :2], t[:, 2:]) if centred else t
    return suppressed((t, *found[1:]), overlap, most, found[2])


def yolov5(output: Any, validate: bool = False) -> Found:
    scores = output[:, 5:] * output[:, 4:5]
    if validate:
        return by_class(output[:, :4], every_class(scores, 0.001), 0.6, 300)
    return by_class(output[:, :4], best_class(scores, 0.25), 0.45, 1000)


def yolov8(output: Any, validate: bool = False, overlap: float = 0.7) -> Found:
    found = every_class(output[4:].T, 0.001) if validate else best_class(output[4:].T, 0.25)
    return by_class(output[:4].T, found, overlap, 300)


def yolo_obb(output: Any) -> Found:
    boxes = torch.cat([output[:4], output[-1:]]).T
    return by_class(boxes, best_class(output[4:-1].T, 0.25), 0.7, 300, centred=False)


def yolov10(output: Any) -> Found:
    rows, best, labels = best_pairs(output[:, 4:], 300)
    return take((output[rows, :4], best, labels), best > 0.25)


def rtdetr(scores: Any, boxes: Any) -> Found:
    rows, best, labels = best_pairs(scores.sigmoid(), 300)
    return corners(boxes[:, :2], boxes[:, 2:])[rows], best, labels


def detr(scores: Any, boxes: Any) -> Found:
    best, labels = scores.softmax(1)[:, :-1].max(1)
    return take((corners(boxes[:, :2], boxes[:, 2:]), best, labels), best.argsort(descending=True))


def ssd(scores: Any, boxes: Any, anchors: Any) -> Found:
    rows, best, labels = every_class(scores[:, 1:].sigmoid(), 0.01)
    t, prior = boxes[rows], anchors[rows]
    centres, sizes = (
        t[:, :2] / 10 * prior[:, 2:] + prior[:, :2],
        (t[:, 2:] / 5).exp() * prior[:, 2:],
    )
    return suppressed((corners(centres.flip(1), sizes.flip(1)), best, labels + 1), 0.6, 100, labels)


def clipped(t: Any, anchors: Any, image: Any, weights: tuple[int, int] = (1, 1)) -> Any:
    sizes = anchors[:, 2:] - anchors[:, :2]
    centres = (t[:, :2] / weights[0] + 0.5) * sizes + anchors[:, :2]
    sizes = (t[:, 2:] / weights[1]).clamp(max=log(1000 / 16)).exp() * sizes
    return corners(centres, sizes).clamp(min=0).minimum(image[4:].repeat(2))


def large_enough(boxes: Any, side: float) -> Any:
    return (boxes[:, 2:] - boxes[:, :2] >= side).all(1)


def ssd_torchvision(scores: Any, boxes: Any, anchors: Any, image: Any) -> Found:
    best, rows = scores.softmax(1)[:, 1:].T.topk(400)
    labels, places = (best > 0.01).nonzero().T
    rows = rows[labels, places]
    decoded = clipped(boxes[rows], anchors[rows], image, (10, 5))
    return suppressed((decoded, best[labels, places], labels + 1), 0.45, 200, labels)


def pyramid(tensors: tuple[Any, ...], choose: Callable[[Any], Found]) -> list[Found]:
    """Five levels' scores, then their boxes and their anchors, then the image."""
    levels = []
    for scores, boxes, anchors in (tensors[level:-1:5] for level in range(5)):
        rows, best, labels = choose(scores.sigmoid())
        levels.append((clipped(boxes[rows], anchors[rows], tensors[-1]), best, labels))
    return levels


def retinanet(*tensors: Any) -> Found:
    found = joined(pyramid(tensors, lambda scores: capped(every_class(scores, 0.05), 1000)))
    return suppressed(found, 0.5, 300, found[2])


def rpn(*tensors: Any) -> Found:
    """The labels are the levels."""
    levels = pyramid(tensors, partial(best_pairs, count=1000))
    found = joined([(boxes, best, zeros + i) for i, (boxes, best, zeros) in enumerate(levels)])
    found = take(found, large_enough(found[0], 0.001))
    return suppressed(found, 0.7, 1000, found[2])


def faster_rcnn(scores: Any, boxes: Any, anchors: Any, image: Any) -> Found:
    rows, best, labels = every_class(scores.softmax(1)[:, 1:], 0.05)
    labels = labels + 1
    decoded = clipped(boxes[rows, labels], anchors[rows], image, (10, 5))
    found = take((decoded, best, labels), large_enough(decoded, 0.01))
    return suppressed(found, 0.5, 100, found[2])


def centernet(heatmap: Any, size: Any, offset: Any) -> Found:
    heat = heatmap.sigmoid()
    peaks = heat * (torch.nn.functional.max_pool2d(heat, 3, 1, 1) == heat)
    labels, best, rows = best_pairs(peaks.flatten(1), 100)
    cells = torch.stack([rows % heat.shape[2], rows // heat.shape[2]])
    centres = cells + offset.flatten(1)[:, rows]
    return corners(centres.T, size.flatten(1)[:, rows].T) * 4, best, labels


def classifier(scores: Any) -> Found:
    best, labels = scores.softmax(0).topk(5)
    return None, best, labels


def onnx(scores: Any, boxes: Any, centred: bool = False) -> Found:
    """No class of the scene reaches its cap, which is left out."""
    found = by_class(boxes, every_class(scores.T, 0.25), 0.5, 8000, centred)
    return take(found, found[2].argsort(stable=True))


def efficientnms(scores: Any, boxes: Any, centred: bool = False) -> Found:
    return by_class(boxes, every_class(scores, 0.5), 0.5, 100, centred)


HEADS: dict[str, Callable[..., Found]] = {
    "pointpillars-apollo": apollo,
    "pointpillars-openpcdet": openpcdet,
    "centerpoint-autoware": centerpoint_autoware,
    "transfusion-autoware": transfusion,
    "bevfusion-autoware": bevfusion,
    "centerpoint": centerpoint,
    "centerpoint-circle": centerpoint,
    "yolox": yolox,
    "yolov5": yolov5,
    "yolov5-validate": partial(yolov5, validate=True),
    "yolov8": yolov8,
    "yolov8-validate": partial(yolov8, validate=True),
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
    "onnx-centre": partial(onnx, centred=True),
    "efficientnms": efficientnms,
    "efficientnms-centre": partial(efficientnms, centred=True),
}
