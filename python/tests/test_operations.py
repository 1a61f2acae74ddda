import numpy as np
import pytest
import topsel
from numpy.testing import assert_allclose, assert_array_equal


def greedy(boxes, scores, threshold, labels=None):
    kept = []
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    for i in np.argsort(-scores, kind="stable"):
        rivals = [j for j in kept if labels is None or labels[j] == labels[i]]
        sides = np.minimum(boxes[rivals, 2:], boxes[i, 2:]) - np.maximum(
            boxes[rivals, :2], boxes[i, :2]
        )
        shared = sides.clip(0).prod(1)
        if not (shared / (areas[rivals] + areas[i] - shared) > threshold).any():
            kept.append(i)
    return kept


def corners(output):
    centre, size = output[:2].T, output[2:4].T
    return np.hstack([centre - size / 2, centre + size / 2])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint8", "int64"])
def test_topk_and_sort_equal_a_stable_sort(kind, rng, dtype):
    x = rng.integers(0, 50, (3, 200, 5)).astype(dtype)
    order = np.argsort(-x.astype("f8"), axis=1, kind="stable")
    given = kind.make(x)
    values, indices = topsel.topk(given, 7, axis=1)
    assert kind.name == "dlpack" or type(values) is type(given)
    assert_array_equal(kind.read(indices), order[:, :7], strict=True)
    assert_array_equal(kind.read(values), np.take_along_axis(x, order[:, :7], 1), strict=True)
    keys, indices = topsel.sort(given, 1, descending=True)
    assert_array_equal(kind.read(indices), order, strict=True)
    assert_array_equal(kind.read(keys), np.take_along_axis(x, order, 1), strict=True)


@pytest.mark.parametrize("n", [3, 10_000, 20_000])
def test_results_outlast_later_calls(kind, rng, n):
    """Both, one or neither of the outputs is small enough to share an allocation."""
    rows = [rng.permutation(n).astype("f4") for _ in range(3)]
    results = [topsel.sort(kind.make(row)) for row in rows]
    for row, (keys, indices) in zip(rows, results, strict=True):
        assert_array_equal(kind.read(keys), np.sort(row))
        assert_array_equal(kind.read(indices), np.argsort(row))


def test_views_give_what_their_copies_give(kind, rng):
    if kind.name == "dlpack":
        pytest.skip("it has no views")
    x = rng.normal(size=(40, 30)).astype("f4")
    views = [lambda a: a.T, lambda a: a[3::2, 1::3], lambda a: a[:, 5]]
    if "torch" not in kind.name:
        views.append(lambda a: a[::-1, ::-2])
    for view in views:
        found = topsel.topk(view(kind.make(x)), 4, largest=False)
        assert_array_equal(kind.read(found.indices), np.argsort(view(x))[..., :4])


def test_lengths_and_indices_pad(kind):
    x = kind.make(np.array([[5, 9, 5], [1, 2, 3]], "f4"))
    ties = kind.make(np.array([[70, -1, 60], [10, 11, 12]], "i4"))
    found = topsel.topk(x, 4, lengths=[3, 1], indices=ties)
    assert kind.read(found.indices).tolist() == [[60, 70, -1, -1], [10, -1, -1, -1]]
    assert kind.read(found.values)[1].tolist() == [1, -np.inf, -np.inf, -np.inf]


def test_sort_carries_values_within_segments(kind):
    keys = kind.make(np.array([9, 8, 7, 6, 5, 4, 3, 2], "i4"))
    values = np.arange(8) * (1 + 2j)
    found = topsel.sort(keys, values=kind.make(values), offsets=np.array([2, 5], "u1"))
    assert kind.read(found.keys).tolist() == [9, 8, 5, 6, 7, 4, 3, 2]
    assert_array_equal(kind.read(found.values), values[[0, 1, 4, 3, 2, 5, 6, 7]], strict=True)


@pytest.mark.parametrize("dtype", ["bool", "float32", "complex128"])
def test_gather_takes_rows(kind, rng, dtype):
    x = rng.integers(0, 3, (2, 6, 5)).astype(dtype)
    picks = np.array([[5, 0, -1], [1, 6, 1]])
    expected = np.take_along_axis(x, picks[..., None] % 6, 1)
    expected[0, 2] = expected[1, 1] = 0
    assert_array_equal(
        kind.read(topsel.gather(kind.make(x), kind.make(picks))), expected, strict=True
    )
    assert_array_equal(kind.read(topsel.gather(kind.make(x[0]), [4, 4])), x[0, [4, 4]], strict=True)


def test_nms_equals_a_greedy_loop(kind, scene):
    boxes, scores, labels = corners(scene[0]), scene[0, 4], np.arange(500) % 3
    given = kind.make(boxes), kind.make(scores)
    assert kind.read(topsel.nms(*given, 0.5)).tolist() == greedy(boxes, scores, 0.5)
    by_class = topsel.nms(*given, 0.3, labels=labels.astype("f4"), max_out=20)
    assert kind.read(by_class).tolist() == greedy(boxes, scores, 0.3, labels)[:20]


def test_padded_nms_takes_a_batch(kind, scene):
    boxes, scores = np.stack([corners(image) for image in scene]), scene[:, 4].copy()
    found = topsel.nms(
        kind.make(boxes), kind.make(scores), 0.2, max_out=600, padded=True, lengths=[500, 9]
    )
    for image, n in enumerate([500, 9]):
        kept = greedy(boxes[image, :n], scores[image, :n], 0.2)
        assert kind.read(found.count)[image] == len(kept)
        assert kind.read(found.indices)[image].tolist() == kept + [-1] * (600 - len(kept))


def test_rotated_boxes(kind):
    boxes = kind.make(np.array([[0, 0, 4, 2, 0], [0, 0, 2, 4, np.pi / 2], [0, 0, 4, 2, np.pi / 2]]))
    assert_allclose(kind.read(topsel.box_iou_rotated(boxes, boxes))[0], [1, 1, 1 / 3], atol=1e-6)
    assert kind.read(topsel.nms_rotated(boxes, [0.1, 0.9, 0.5], 0.5)).tolist() == [1, 2]


def test_detector_equals_its_steps(kind, scene):
    found = topsel.Detector("yolov8", iou_threshold=0.4, max_out=200)(output=kind.make(scene))
    for image, output in enumerate(scene):
        rows = np.flatnonzero(output[4:].max(0) > 0.25)
        scores, labels = output[4:].max(0), output[4:].argmax(0)
        kept = rows[greedy(corners(output)[rows], scores[rows], 0.4, labels[rows])]
        count = kind.read(found.count)[image]
        assert (count, kind.read(found.passed)[image]) == (len(kept), len(rows))
        assert_array_equal(kind.read(found.indices)[image, :count], kept)
        assert_array_equal(kind.read(found.boxes)[image, :count], corners(output)[kept])
        assert_array_equal(kind.read(found.scores)[image, :count], scores[kept])
        assert_array_equal(kind.read(found.labels)[image, :count], labels[kept])


def test_detector_options(scene):
    plain = topsel.Detector("yolov8", iou_threshold=None, score_threshold=None, max_out=600)
    assert plain(output=scene, image=None).count.tolist() == [500, 500]
    assert topsel.Detector("yolov8", classes=1)(output=scene).labels.max() == 0
    small = np.round(scene * 2).clip(0, 255).astype("u1")
    quantised = topsel.Detector("yolov8", quantisation={"output": (0.5, 0)})(output=small)
    assert_array_equal(quantised.boxes, topsel.Detector("yolov8")(output=small / 2).boxes)
    assert quantised.count.min() > 0


def test_empty_input(kind):
    nothing = kind.make(np.zeros((0, 4), "f4"))
    assert tuple(topsel.topk(nothing, 2).indices.shape) == (0, 2)
    assert tuple(topsel.sort(nothing, 0).keys.shape) == (0, 4)
    assert tuple(topsel.nms(nothing, [], 0.5, labels=[]).shape) == (0,)
    assert tuple(topsel.gather(kind.make(np.ones((3, 2))), []).shape) == (0, 2)


def test_host_input_as_people_have_it():
    assert topsel.topk([3, 1, 4], 2).indices.tolist() == [2, 0]
    assert topsel.topk(np.array([3, 1, 4], ">f8"), np.int64(1)).values.tolist() == [4]
    unaligned = np.frombuffer(b"\0" + np.array([3, 1, 4], "f4").tobytes(), "f4", offset=1)
    assert topsel.sort(unaligned).keys.tolist() == [1, 3, 4]
    assert topsel.topk(np.broadcast_to(2.0, (2, 3)), 2).indices.tolist() == [[0, 1], [0, 1]]
    close = np.array([1, 1 + 1e-12])
    assert topsel.nms(np.array([[0, 0, 9, 9]] * 2), close, 0.5).tolist() == [1]
    halves = np.array([1.5, -2, 7], pytest.importorskip("ml_dtypes").bfloat16)
    assert_array_equal(topsel.sort(halves).keys, halves[[1, 0, 2]], strict=True)
