"""Batches whose reference results are beyond doubt, and comparing a Detector's with them."""

from functools import cache

import numpy as np
from head_scenes import SCENES
from numpy.testing import assert_array_equal
from reference_heads import HEADS
from reference_nms import CloseCall

# What upstream leaves to the caller.
OPTIONS = {
    "pointpillars-apollo": {"max_out": 2000},
    "centerpoint-autoware": {"max_out": 500},
    "yolox": {"max_out": 500},
    "classifier": {"max_out": 5},
    "onnx": {"max_kept": 12, "iou_threshold": 0.5},
    "onnx-centre": {"max_kept": 12, "iou_threshold": 0.5},
    "custom": {"max_out": 40},
}


def each(change, *images):
    """Applies `change` to the images' tensors of each name, level by level."""
    return {
        name: [change(*levels) for levels in zip(*(i[name] for i in images), strict=True)]
        if isinstance(tensor, list)
        else change(*(image[name] for image in images))
        for name, tensor in images[0].items()
    }


def floats_as(dtype):
    return lambda array: array.astype(dtype) if array.dtype.kind == "f" else array


def clear_case(scene, reference, batch=2):
    """The tensors, and each image's results. Scenes that rounding could decide are passed over."""
    images, expected = [], []
    for seed in range(100):
        image = each(floats_as("f4"), scene(np.random.default_rng(seed)))
        try:
            expected.append(reference(**each(floats_as("f8"), image)))
        except CloseCall:
            continue
        images.append(image)
        if len(images) == batch:
            return each(lambda *arrays: np.stack(arrays), *images), expected
    raise AssertionError("nearly every scene has a close call")


@cache
def preset_case(preset):
    return clear_case(SCENES[preset], HEADS[preset])


def assert_matches(found, expected):
    for image, wanted in enumerate(expected):
        count = len(wanted)
        assert (found.count[image], found.passed[image]) == (count, wanted.passed)
        assert count > 0
        assert_array_equal(found.indices[image, :count], wanted.indices)
        assert_array_equal(found.labels[image, :count], wanted.labels)
        tolerance = 1e-5 * abs(wanted.boxes).max(1, initial=1, keepdims=True)
        assert np.all(abs(found.boxes[image, :count] - wanted.boxes) <= tolerance)
        assert np.all(abs(found.scores[image, :count] - wanted.scores) <= 1e-5)
        for ours, theirs in zip(found.extras, wanted.extras, strict=True):
            assert_array_equal(ours[image, :count], theirs)
        assert np.all(found.indices[image, count:] == -1)
        for padded in (found.boxes, found.scores, found.labels, *found.extras):
            assert not padded[image, count:].any()


def as_bytes(found, read=np.asarray):
    arrays = (*found[:6], *found.extras, found.triples, found.total)
    return [np.asarray(read(array)).tobytes() for array in arrays if array is not None]
