import pytest
import topsel
from numpy.testing import assert_array_equal

cupy = pytest.importorskip("cupy")

SLOW_COPY = """extern "C" __global__ void copy(const float *from, float *to, int count) {
    for (long long start = clock64(); clock64() - start < 1000000000;) {}
    for (int i = 0; i < count; ++i) to[i] = from[i];
}"""


def test_calls_follow_the_current_stream_and_never_wait(cuda, scene):
    detector = topsel.Detector("yolov8")
    copy = cupy.RawKernel(SLOW_COPY, "copy")
    expected = [*detector(output=scene)[:6], *topsel.topk(scene, 9)]
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source, output = cupy.asarray(scene), cupy.zeros(scene.shape, "f4")
        detector(output=output), topsel.topk(output, 9)
        copy((1,), (1,), (source, output, cupy.int32(scene.size)))
        results = [*detector(output=output)[:6], *topsel.topk(output, 9)]
        assert not stream.done
        for found, wanted in zip(results, expected, strict=True):
            assert_array_equal(found.get(), wanted, strict=True)
