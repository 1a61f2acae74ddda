"""The presets against the post-processing of torchvision's own models."""

from types import SimpleNamespace

import numpy as np
import pytest
import topsel
from head_cases import each, preset_case
from numpy.testing import assert_allclose, assert_array_equal

torch = pytest.importorskip("torch")
torchvision = pytest.importorskip("torchvision")
detection = torchvision.models.detection
SIZES = [(500, 600)] * 2


@pytest.fixture(scope="module")
def backbone():
    """Models are made only for their default settings."""
    module = torch.nn.Identity()
    module.out_channels = 32
    return module


def tensors_for(preset):
    tensors, _ = preset_case(preset)
    return each(torch.tensor, tensors) | {"image": torch.tensor([0, 0, 1, 1, 600, 500.0])}


def assert_same(found, boxes, scores, labels=None):
    for image, count in enumerate(found.count):
        assert count == len(scores[image]) > 20
        assert_allclose(found.boxes[image, :count], boxes[image], rtol=0, atol=1e-5 * 600)
        assert_allclose(found.scores[image, :count], scores[image], rtol=1e-5)
        if labels:
            assert_array_equal(found.labels[image, :count], labels[image])


def assert_same_as_listed(found, results):
    assert_same(
        found, *([result[key] for result in results] for key in ("boxes", "scores", "labels"))
    )


def test_ssd():
    t = tensors_for("ssd-torchvision")
    generator = detection.anchor_utils.DefaultBoxGenerator([[2]])
    model = detection.ssd.SSD(SimpleNamespace(out_channels=[8]), generator, (300, 300), 3)
    outputs = {"bbox_regression": t["boxes"], "cls_logits": t["scores"]}
    results = model.postprocess_detections(outputs, t["anchors"], SIZES)
    assert_same_as_listed(topsel.Detector("ssd-torchvision")(**t), results)


def test_retinanet(backbone):
    t = tensors_for("retinanet")
    outputs = {"bbox_regression": t["boxes"], "cls_logits": t["scores"]}
    anchors = list(zip(*t["anchors"], strict=True))
    results = detection.RetinaNet(backbone, 3).postprocess_detections(outputs, anchors, SIZES)
    assert_same_as_listed(topsel.Detector("retinanet")(**t), results)


@pytest.fixture(scope="module")
def faster_rcnn(backbone):
    return detection.FasterRCNN(backbone, 5).eval()


def test_rpn(faster_rcnn):
    """The image holds a part of every box, since torchvision takes its 1000 before it drops any."""
    t = tensors_for("rpn")
    t |= {"anchors": [level + 200 for level in t["anchors"]], "image": [0, 0, 1, 1, 1000, 1000]}
    rpn, (scores, deltas, anchors) = (
        faster_rcnn.rpn,
        (torch.cat(t[n], 1) for n in ("scores", "boxes", "anchors")),
    )
    proposals = rpn.box_coder.decode(deltas.reshape(-1, 4), list(anchors)).view(2, -1, 4)
    levels = [level.shape[1] for level in t["scores"]]
    assert_same(
        topsel.Detector("rpn")(**t),
        *rpn.filter_proposals(proposals, scores, [(1000, 1000)] * 2, levels),
    )


def test_the_second_stage(faster_rcnn):
    t = tensors_for("faster-rcnn")
    results = faster_rcnn.roi_heads.postprocess_detections(
        t["scores"].flatten(0, 1), t["boxes"].flatten(2).flatten(0, 1), list(t["anchors"]), SIZES
    )
    assert_same(topsel.Detector("faster-rcnn")(**t), *results)


def test_batched_nms():
    tensors, _ = preset_case("custom")
    boxes, (scores, labels) = (
        torch.tensor(tensors["boxes"][0]),
        torch.tensor(tensors["scores"][0]).max(1),
    )
    expected = torchvision.ops.batched_nms(boxes, scores, labels, 0.5)
    assert_array_equal(topsel.nms(boxes, scores, 0.5, labels=labels), expected)
    detector = topsel.Detector("custom", iou_threshold=0.5, scope="class", max_out="all")
    found = detector(boxes=boxes, scores=scores, labels=labels)
    assert_array_equal(
        found.indices[0], np.pad(expected, (0, 300 - len(expected)), constant_values=-1)
    )
