"""ONNX's own TopK and NonMaxSuppression cases."""

import sys
import warnings

import pytest
import topsel
from numpy.testing import assert_array_equal


def cases_of(operator):
    """Cases register when their module is run, and only for the operator that is asked for."""
    package = pytest.importorskip("onnx.backend.test.case.node")
    sys.modules.pop(f"{package.__name__}.{operator.lower()}", None)
    cases = package.collect_testcases(operator)
    return [case for case in cases if case.model.graph.node[0].op_type == operator]


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    CASES = {op: cases_of(op) for op in ("TopK", "NonMaxSuppression")}


def test_there_are_cases():
    assert len(CASES["TopK"]) >= 7 and len(CASES["NonMaxSuppression"]) >= 9


@pytest.mark.parametrize("case", CASES["TopK"], ids=lambda case: case.name)
def test_topk(case):
    attributes = {attribute.name: attribute.i for attribute in case.model.graph.node[0].attribute}
    for (x, k), expected in case.data_sets:
        found = topsel.topk(x, k[0], **attributes)
        assert_array_equal(found.values, expected[0], strict=True)
        assert_array_equal(found.indices, expected[1], strict=True)


@pytest.mark.parametrize("case", CASES["NonMaxSuppression"], ids=lambda case: case.name)
def test_nms(case):
    centre = any(attribute.i for attribute in case.model.graph.node[0].attribute)
    for (boxes, scores, most, overlap, score), (expected,) in case.data_sets:
        detector = topsel.Detector(
            "onnx-centre" if centre else "onnx",
            max_kept=most.item(),
            iou_threshold=overlap.item(),
            score_threshold=score.item(),
        )
        found = detector(boxes=boxes, scores=scores)
        assert_array_equal(found.triples[: found.total], expected, strict=True)
