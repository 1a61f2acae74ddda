import subprocess
import sys

import numpy as np
import pytest
import topsel
from topsel import _dispatch, _place

X = np.zeros((2, 3), "f4")
BOXES = np.zeros((3, 4), "f4")
YOLO = np.zeros((21, 7), "f4")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: topsel.topk(X, 4), ValueError, "k is 4, but the axis has 3"),
        (lambda: topsel.topk(X, -1), ValueError, "k is -1"),
        (lambda: topsel.topk(X, 2**70), ValueError, "k is"),
        (lambda: topsel.topk(X, 1.5), TypeError, "integer"),
        (lambda: topsel.topk(X, 1, axis=2), ValueError, "axis is 2"),
        (lambda: topsel.topk(3.0, 1), ValueError, "at least one dimension"),
        (lambda: topsel.topk(None, 1), TypeError, "None"),
        (lambda: topsel.topk(np.zeros((1,) * 9), 1), ValueError, "9 dimensions"),
        (lambda: topsel.topk(X.astype("c8"), 1), TypeError, "complex64"),
        (lambda: topsel.topk(["a"], 1), TypeError, "dtype"),
        (lambda: topsel.topk(np.ma.masked_equal(X, 0), 1), TypeError, "mask"),
        (lambda: topsel.topk(X, 1, lengths=[1, 2, 3]), ValueError, r"lengths has shape \(3,\)"),
        (lambda: topsel.topk(X, 1, lengths=[1.5, 2]), TypeError, "lengths has dtype"),
        (lambda: topsel.topk(X, 1, device="opencl:99"), topsel.Error, "opencl:99"),
        (lambda: topsel.topk(X, 1, device="gpu"), ValueError, "gpu"),
        (lambda: topsel.topk(X, 1, device=0), TypeError, "device"),
        (lambda: topsel.sort(X, values=X[0]), ValueError, "values has shape"),
        (lambda: topsel.sort(X, offsets=[[0]]), ValueError, "offsets has shape"),
        (lambda: topsel.gather(X, None), TypeError, "None"),
        (lambda: topsel.gather(X, [[0]] * 3), ValueError, "batch"),
        (lambda: topsel.nms(X, X[0], 0.5), ValueError, r"boxes has shape \(2, 3\)"),
        (lambda: topsel.nms(BOXES, X, 0.5), ValueError, "scores has shape"),
        (lambda: topsel.nms(BOXES, None, 0.5), TypeError, "None"),
        (lambda: topsel.nms(BOXES, X[0], 2), ValueError, "threshold is 2"),
        (lambda: topsel.nms(BOXES, X[0], 0.5, max_out=-1), ValueError, "max_out is -1"),
        (lambda: topsel.box_iou_rotated(BOXES, BOXES), ValueError, "not 5 or 7"),
        (lambda: topsel.Detector("yolo"), ValueError, "yolo"),
        (lambda: topsel.Detector("yolov8", confidence=1), TypeError, "confidence"),
        (lambda: topsel.Detector("yolov8", mode="all"), ValueError, "best, every"),
        (lambda: topsel.Detector("yolov8", max_out="9"), TypeError, "max_out"),
        (lambda: topsel.Detector("ssd", weights=[1, 1]), ValueError, "4 numbers"),
        (lambda: topsel.Detector("ssd", quantisation={"s": (1, 0)}), ValueError, "'s'"),
        (lambda: topsel.Detector("pointpillars-apollo"), ValueError, "max_out"),
        (lambda: topsel.Detector("yolov8", range=[1, 2]), ValueError, "range must have 6"),
        (lambda: topsel.Detector("yolov8", stages=[{"size": 1}]), ValueError, "no option 'size'"),
        (lambda: topsel.Detector("yolov8", stages=[{}] * 3), ValueError, r"len\(stages\) is 3"),
        (lambda: topsel.Detector("yolov8", stages=[0.5]), TypeError, "stages cannot be"),
        (lambda: topsel.Detector("yolov8", score_threshold=[[0], [1]]), ValueError, "distance bin"),
        (lambda: topsel.Detector("yolov8", strides=[8]), ValueError, "needs input_size"),
        (lambda: topsel.Detector("yolov8", classes=9)(output=YOLO.T), ValueError, "classes is 9"),
        (
            lambda: topsel.Detector("yolov8", score_threshold=[1])(output=YOLO.T),
            ValueError,
            "has 1 labels, but the head has 3",
        ),
        (
            lambda: topsel.Detector("yolox", max_out=1)(output=YOLO),
            ValueError,
            "N = 21.*input_size",
        ),
        (
            lambda: topsel.Detector("yolox", max_out=1, input_size=64)(output=YOLO),
            ValueError,
            '"output" has N = 21.*64 x 64 input have N = 84',
        ),
        (
            lambda: topsel.Detector("custom", max_out=1, cell=[[1, 1]] * 2)(scores=X),
            ValueError,
            "2 entries, for 1 segments",
        ),
        (lambda: topsel.Detector("custom", max_out=1)(scores=[X] * 17), ValueError, "16 segments"),
        (
            lambda: topsel.Detector("custom", max_out=1)(scores=[X, X.T]),
            ValueError,
            '"scores_1" has 2 classes',
        ),
        (
            lambda: topsel.Detector("custom", max_out=1)(scores=X, boxes=np.zeros((2, 3, 4))),
            ValueError,
            '"boxes" has shape',
        ),
        (
            lambda: topsel.Detector("custom", max_out=1)(scores=[X, X], extras=[X]),
            ValueError,
            '"extras_1"',
        ),
        (lambda: topsel.Detector("yolov8")(), TypeError, "output"),
        (lambda: topsel.Detector("yolov8")(output=X), ValueError, r"\[batch, 4 \+ C, N\]"),
        (lambda: topsel.Detector("ssd")(scores=X), ValueError, '"boxes"'),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_importing_opens_no_device_and_no_framework():
    result = python(
        "import sys, topsel; topsel.Detector('yolov8'); maps = open('/proc/self/maps').read()\n"
        "print('libOpenCL' in maps, 'libcuda' in maps, 'torch' in sys.modules)"
    )
    assert result.stdout.split() == ["False"] * 3, result.stderr


def test_a_device_does_not_cross_a_fork():
    result = python(
        """
import os, topsel
def in_child():
    if os.fork() == 0:
        try:
            print(topsel.topk([1, 5], 1).indices[0], flush=True)
        except topsel.Error as error:
            print("refused" if "forked" in str(error) else error, flush=True)
        os._exit(0)
    os.wait()
in_child()
topsel.topk([1, 5], 1)
in_child()
"""
    )
    assert result.stdout.split() == ["1", "refused"], result.stderr


def test_the_plan_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(_place, "MOST_PLANS", 5)
    for n in range(1000, 1020):
        assert topsel.topk(np.arange(n, dtype="f4"), 1).indices.tolist() == [n - 1]
    assert len(_dispatch.place_of(X, None).calls) == 5
