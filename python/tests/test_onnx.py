"""ONNX's own TopK cases."""

import warnings

import pytest
import topsel
from numpy.testing import assert_array_equal

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    CASES = pytest.importorskip("onnx.backend.test.case.node").collect_testcases("TopK")


def test_there_are_cases():
    assert len(CASES) >= 7


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_topk(case):
    attributes = {attribute.name: attribute.i for attribute in case.model.graph.node[0].attribute}
    for (x, k), expected in case.data_sets:
        found = topsel.topk(x, k[0], **attributes)
        assert_array_equal(found.values, expected[0], strict=True)
        assert_array_equal(found.indices, expected[1], strict=True)
