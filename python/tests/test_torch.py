import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import topsel

torch = pytest.importorskip("torch")


def gradient(function, x):
    x = x.clone().requires_grad_()
    result = function(x)
    weights = torch.arange(result.numel(), device=x.device).reshape(result.shape) + 1
    (result * weights).sum().backward()
    return x.grad


def test_gradients_are_torchs(torch_device):
    generator = torch.Generator().manual_seed(0)
    x, keys = torch.randn(2, 3, 50, 4, generator=generator).to(torch_device)
    picks = torch.tensor([[1, 1, 7]] * 3, device=torch_device)
    rows = picks[..., None].expand(3, 3, 4)
    pairs = [
        (lambda t: topsel.topk(t, 5, 1).values, lambda t: t.topk(5, 1).values),
        (lambda t: topsel.sort(t, descending=True).keys, lambda t: t.sort(descending=True).values),
        (lambda t: topsel.sort(keys, 1, values=t).values, lambda t: t.gather(1, keys.argsort(1))),
        (lambda t: topsel.gather(t, picks), lambda t: t.gather(1, rows)),
        (lambda t: topsel.gather(t[:1], picks), lambda t: t[:1].expand(3, -1, -1).gather(1, rows)),
        (lambda t: topsel.gather(t, [2, 0, 2]), lambda t: t[[2, 0, 2]]),
    ]
    for ours, theirs in pairs:
        assert torch.equal(gradient(ours, x), gradient(theirs, x))


def test_padding_has_no_gradient(torch_device):
    x = torch.tensor([[3.0, 9, 5]], device=torch_device)
    assert gradient(lambda t: topsel.topk(t, 3, lengths=[2]).values, x).tolist() == [[2, 1, 0]]
    assert gradient(lambda t: topsel.gather(t, [[-1, 2, 3]]), x).tolist() == [[0, 0, 2]]
    with pytest.raises(ValueError, match="no gradient"):
        topsel.topk(x.requires_grad_(), 1, indices=[[4, 5, 6]])


def test_bfloat16_and_lazy_negation(torch_device):
    x = torch.tensor([1.5, -2, 7], dtype=torch.bfloat16, device=torch_device)
    assert torch.equal(topsel.sort(x).keys, x[[1, 0, 2]])
    negated = torch.complex(x.float(), x.float()).conj().imag
    assert topsel.topk(negated, 1).values.tolist() == [2]


DETECTOR = topsel.Detector("yolov8", max_out=50)


def pipeline(output):
    found = DETECTOR(output=output)
    kept = topsel.nms(found.boxes, found.scores, 0.1, labels=found.labels, padded=True)
    best = topsel.topk(output[:, 4], 6)
    boxes = topsel.gather(output.transpose(1, 2), best.indices)[..., :5]
    turned = topsel.nms_rotated(boxes, best.values, 0.1, max_out=9, padded=True)
    ordered = topsel.sort(best.values, values=best.indices)
    return [*found[:6], *kept, *turned, *ordered, topsel.box_iou_rotated(boxes[0], boxes[1])]


def assert_all_equal(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.dtype == theirs.dtype and torch.equal(ours.cpu(), theirs.cpu())


def test_levels_extras_and_triples_compile(torch_device, scene):
    detector = topsel.Detector(
        "custom", coding="linear", iou_threshold=0.5, max_kept=9, max_out="all", layout="triples"
    )

    def by_levels(output):
        levels = output.transpose(1, 2).split(300, 1)
        found = detector(
            scores=[each[..., 4:] for each in levels],
            boxes=[each[..., :4] for each in levels],
            extras=levels,
        )
        return [*found[:6], *found.extras, found.triples, found.total]

    output = torch.tensor(scene, device=torch_device)
    compiled = torch.compile(by_levels, fullgraph=True, backend="aot_eager")
    assert_all_equal(compiled(output), by_levels(output))
    assert by_levels(output)[-1] == 18


def test_fixed_shapes_compile_to_one_graph(torch_device, scene):
    output = torch.tensor(scene, device=torch_device)
    compiled = torch.compile(pipeline, fullgraph=True)
    assert_all_equal(compiled(output), pipeline(output))
    assert_all_equal(compiled(output[..., :300]), pipeline(output[..., :300]))
    best = torch.compile(
        lambda t: topsel.topk(t * 2, 3).values, fullgraph=True, backend="aot_eager"
    )
    assert torch.equal(gradient(best, output), gradient(lambda t: (t * 2).topk(3).values, output))


def test_the_first_call_may_be_a_compiled_one():
    code = (
        "import topsel, torch\n"
        "best = torch.compile(lambda x: topsel.topk(x, 1)[1], fullgraph=True, backend='eager')\n"
        "print(best(torch.tensor([1.0, 5.0])).item())"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.split() == ["1"], result.stderr


def test_a_graph_captures_first_calls_and_outlives_the_plan_cache(cuda, scene, monkeypatch):
    output = torch.tensor(scene[..., :401], device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = pipeline(output)
    monkeypatch.setattr(topsel._place, "MOST_PLANS", 1)
    DETECTOR(output=output[..., :7])
    output.copy_(torch.tensor(scene[..., 99:]))
    graph.replay()
    assert_all_equal(results, pipeline(torch.tensor(scene[..., 99:])))


def test_calls_follow_the_current_stream_and_never_wait(cuda, scene):
    source, output = torch.tensor(scene, device="cuda"), torch.zeros(scene.shape, device="cuda")
    expected = pipeline(torch.tensor(scene))
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        pipeline(output)
        torch.cuda.synchronize()
        torch.cuda._sleep(2_000_000_000)
        output.copy_(source)
        results = pipeline(output)
        assert not stream.query()
    stream.synchronize()
    assert_all_equal(results, expected)


def test_arrays_must_be_where_the_device_is(cuda):
    x = torch.zeros(3, device="cuda")
    topsel.topk(x, 1), topsel.sort(x, values=x)
    with pytest.raises(ValueError, match="on cuda:0"):
        topsel.topk(x, 1, device="opencl:0")
    with pytest.raises(ValueError, match="on a GPU"):
        topsel.sort(x.cpu(), values=x)


def test_unpadded_nms_breaks_the_graph(torch_device):
    boxes = torch.tensor([[0.0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 3, 3]], device=torch_device)
    compiled = torch.compile(lambda b: topsel.nms(b * 2, [1, 2, 3], 0.5) + 1, backend="eager")
    assert compiled(boxes).tolist() == [3, 2]


def test_threads_share_plans_and_the_default_stream(cuda, scene):
    outputs = [torch.tensor(scene, device="cuda") * scale for scale in (1, 1.5, 2, 2.5)]
    expected = [pipeline(output) for output in outputs]
    with ThreadPoolExecutor(4) as pool:
        for place, results in enumerate(pool.map(pipeline, outputs * 50)):
            assert_all_equal(results, expected[place % 4])
