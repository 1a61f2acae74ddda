"""A Detector's options, against the same steps in NumPy."""

from dataclasses import replace
from functools import partial

import head_scenes as scenes
import numpy as np
import pytest
import reference_heads as heads
import topsel
from conftest import OnlyDLPack
from head_cases import as_bytes, assert_matches, clear_case, each, preset_case
from numpy.testing import assert_array_equal
from reference_nms import (
    above,
    best_of_each,
    distance,
    hull,
    iou,
    nms,
    probiou,
    ranked,
    rotated,
    soft_nms,
)

BY_CLASS = np.array([0.2, 0.5, 0.7])
# The width of the boxes, the options, and what they do to the ranked candidates.
STAGES = {
    "fast": (4, dict(rule="fast"), lambda f: nms(f, iou, 0.5, fast=True)),
    "pixels": (4, dict(pixel_offset=9), lambda f: nms(f, partial(iou, offset=9), 0.5)),
    "hull": (7, dict(metric="hull"), lambda f: nms(f, hull, 0.5)),
    "rotated": (5, dict(iou_threshold=0.6), lambda f: nms(f, rotated, 0.6)),
    "probiou": (7, dict(metric="probiou", iou_threshold=0.1), lambda f: nms(f, probiou, 0.1)),
    "radius": (4, dict(radius=9), lambda f: nms(f, distance, 9)),
    "reach": (4, dict(reach=9), lambda f: nms(f, iou, 0.5, reach=9)),
    "by class": (
        4,
        dict(iou_threshold=BY_CLASS, scope="class"),
        lambda f: nms(f, iou, BY_CLASS[f.labels], f.labels),
    ),
    "map": (4, dict(class_map=[1, 0, 1]), lambda f: nms(f, iou, 0.5, f.labels == 1)),
    "caps": (
        4,
        dict(pre_nms_max=7, pre_nms_scope="class", max_kept=9),
        lambda f: nms(best_of_each(f, f.labels, 7), iou, 0.5)[:9],
    ),
    "linear": (4, dict(rule="soft_linear"), lambda f: soft_nms(f, iou)),
    "gaussian": (
        5,
        dict(rule="soft_gaussian", scope="class", sigma=0.3, floor=0.05),
        lambda f: soft_nms(f, rotated, groups=f.labels, sigma=0.3, floor=0.05),
    ),
    "two": (
        5,
        dict(
            stages=[
                dict(rule="soft_linear", metric="probiou", floor=0.01),
                dict(radius=30, rule="fast"),
            ]
        ),
        lambda f: nms(soft_nms(f, probiou, floor=0.01), distance, 30, fast=True),
    ),
}


@pytest.mark.parametrize("name", STAGES)
def test_rules_and_metrics(name):
    width, options, steps = STAGES[name]
    tensors, expected = clear_case(
        partial(scenes.plain_boxes, width=width, n=150),
        lambda scores, boxes: steps(ranked(heads.best_class(boxes, scores))),
    )
    assert_matches(topsel.Detector("custom", max_out="all", **options)(**tensors), expected)
    assert all(len(found) < 150 for found in expected)


def test_thresholds_by_class_and_distance():
    table, limits = np.array([[0.1, 0.5, 0.9], [0.8, 0.3, 0.6]]), [400, 650]

    def reference(scores, boxes):
        found = heads.best_class(boxes, scores)
        bins = above(np.hypot(*boxes[:, :2].T)[:, None], np.array(limits)).sum(1)
        return ranked(heads.passing(found[bins < 2], table[bins[bins < 2], found.labels[bins < 2]]))

    tensors, expected = clear_case(partial(scenes.plain_boxes, width=7), reference)
    detector = topsel.Detector("custom", score_threshold=table, distance_limits=limits, max_out=300)
    assert_matches(detector(**tensors), expected)


def test_one_threshold_for_each_class_serves_every_distance():
    tensors, expected = preset_case("centerpoint-autoware")
    detector = topsel.Detector("centerpoint-autoware", score_threshold=[0.35] * 5, max_out=500)
    assert_matches(detector(**tensors), expected)


def test_yolox_takes_any_input_size_and_levels():
    grids = {"size": (200, 130), "strides": (8, 16, 32, 4)}
    tensors, expected = clear_case(partial(scenes.yolox, **grids), partial(heads.yolox, **grids))
    detector = topsel.Detector(
        "yolox", input_size=(200, 130), strides=grids["strides"], max_out=500
    )
    assert_matches(detector(**tensors), expected)


def test_a_custom_head_can_be_yolox():
    tensors, expected = preset_case("yolox")
    output = tensors["output"]
    detector = topsel.Detector(
        "custom",
        mode="every",
        score_threshold=0.3,
        input_size=640,
        coding="exp",
        iou_threshold=0.7,
        clip="after",
        max_out=500,
    )
    found = detector(
        boxes=output[..., :4], factor=output[..., 4], scores=output[..., 5:], image=tensors["image"]
    )
    assert_matches(found, expected)


def test_a_custom_head_can_be_centernet():
    tensors, expected = preset_case("centernet")
    heatmap, size, offset = (tensor.reshape(2, -1, 30 * 41) for tensor in tensors.values())
    detector = topsel.Detector(
        "custom",
        activation="sigmoid",
        mode="every",
        peak=True,
        grid=(41, 30),
        cell=4,
        unit=4,
        coding="linear",
        max_out=100,
    )
    found = detector(
        scores=heatmap.swapaxes(1, 2), x=offset[:, 0], y=offset[:, 1], dx=size[:, 0], dy=size[:, 1]
    )
    assert_matches(found, expected)


def test_centernet_without_offsets_uses_the_middle_of_a_cell():
    def scene(rng):
        return {name: grid for name, grid in scenes.centernet(rng).items() if name != "offset"}

    tensors, expected = clear_case(scene, heads.centernet)
    assert_matches(topsel.Detector("centernet")(**tensors), expected)


def test_an_export_with_its_labels_given():
    rows = np.array([[0, 0, 9, 9, 0.5, 700], [1, 1, 5, 5, 0.75, 2], [2, 2, 3, 3, 0.1, 0]], "f4")
    detector = topsel.Detector("custom", score_threshold=0.25, max_out="all")
    found = detector(boxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5])
    assert found.labels.tolist() == [[2, 700, 0]]
    assert_array_equal(found.boxes[0, :2], rows[[1, 0], :4])


@pytest.mark.parametrize("preset", ["yolov8", "yolo-obb"])
def test_channels_after_the_classes_are_extras(preset, rng):
    tensors, expected = preset_case(preset)
    keypoints = rng.random((2, 6, 2100), "f4")
    output = np.concatenate([tensors["output"][:, :11], keypoints, tensors["output"][:, 11:]], 1)
    found = topsel.Detector(preset, classes=7)(output=output, image=tensors["image"])
    assert_matches(
        found,
        [replace(e, extras=[k.T[e.indices]]) for e, k in zip(expected, keypoints, strict=True)],
    )


@pytest.mark.parametrize(("preset", "channels"), [("yolov8", 5), ("yolo-obb", 6)])
@pytest.mark.parametrize(("crowd", "count"), [(29999, 2), (30000, 1)])
def test_only_the_best_30000_enter_nms(preset, channels, crowd, count):
    output = np.ones((channels, crowd + 1), "f4")
    output[[0, 4], 0] = 100, 0.5
    assert topsel.Detector(preset)(output=output).count == count


def test_swapped_sizes():
    tensors, expected = preset_case("centerpoint")
    swapped = tensors | {"dim": [dim[:, [1, 0, 2]] for dim in tensors["dim"]]}
    assert_matches(topsel.Detector("centerpoint", swap_sizes=True)(**swapped), expected)


def test_more_direction_bins():
    tensors, expected = clear_case(partial(scenes.pillars, hot=300, bins=4), heads.openpcdet)
    assert_matches(topsel.Detector("pointpillars-openpcdet")(**tensors), expected)


def test_efficientnms_with_centre_anchors():
    tensors, expected = preset_case("ssd")
    detector = topsel.Detector(
        "efficientnms-centre",
        activation="sigmoid",
        ignore=0,
        weights=(10, 10, 5, 5),
        score_threshold=0.01,
        iou_threshold=0.6,
    )
    in_order = {name: tensors[name][..., [1, 0, 3, 2]] for name in ("boxes", "anchors")}
    assert_matches(detector(**tensors | in_order), expected)


def test_triples_are_by_image_class_and_score():
    tensors, expected = preset_case("onnx")
    found = topsel.Detector("onnx", max_kept=12, iou_threshold=0.5)(**tensors)
    rows = [
        (image, e.labels[i], e.indices[i])
        for image, e in enumerate(expected)
        for i in np.argsort(e.labels, kind="stable")
    ]
    assert_array_equal(found.triples[: found.total], rows)


@pytest.mark.parametrize(
    ("options", "total"), [({}, 0), ({"max_kept": -3}, 0), ({"max_kept": 2**63 - 1}, 2)]
)
def test_onnx_caps_as_models_give_them(options, total):
    found = topsel.Detector("onnx", **options)(
        boxes=[[[0, 0, 1, 1], [2, 2, 3, 3]]], scores=[[[-1, -2]]]
    )
    assert (found.total, len(found.triples)) == (total, total)


@pytest.mark.parametrize("shape", [(0, 2, 5), (3, 2, 0)])
def test_nothing_to_detect(shape):
    found = topsel.Detector("onnx", max_kept=2)(
        scores=np.zeros(shape), boxes=np.zeros((*shape[::2], 4))
    )
    assert found.total == 0 and found.count.tolist() == [0] * shape[0]


def test_levels_of_quantised_scores():
    tensors, _ = preset_case("retinanet")
    small = each(lambda level: (level * 8).round().astype("i1"), {"scores": tensors["scores"]})
    found = topsel.Detector("retinanet", quantisation={"scores": (0.125, 0)})(**tensors | small)
    widened = topsel.Detector("retinanet")(**tensors | each(lambda level: level / 8, small))
    assert as_bytes(found) == as_bytes(widened) and found.count.min() > 0


def test_levels_may_speak_only_dlpack():
    tensors, expected = preset_case("rpn")
    assert_matches(topsel.Detector("rpn")(**each(OnlyDLPack, tensors)), expected)


def test_results_are_the_kind_of_array_that_was_given(kind):
    tensors, _ = preset_case("centerpoint")
    detector = topsel.Detector("centerpoint", layout="triples")
    assert as_bytes(detector(**each(kind.make, tensors)), kind.read) == as_bytes(
        detector(**tensors)
    )
