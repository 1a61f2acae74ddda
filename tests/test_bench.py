"""The benchmark runs, and its checks can fail."""

import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
import topsel

from bench import report
from bench.__main__ import parse_arguments
from bench.box_tables import Preset
from bench.case import Result
from bench.preset_scenes import SCENES
from bench.ranking import TopK
from bench.sorting import Sort


def test_fresh_cases_and_a_detection_are_checked_and_timed(tmp_path, monkeypatch):
    def bench(*arguments):
        path = tmp_path / "results.json"
        subprocess.run([sys.executable, "-m", "bench", *arguments, "--json", path], check=True)
        return [Result(**row) for row in json.loads(path.read_text())["results"]]

    results = bench("fresh-topk", "fresh-sort", "fresh-nms", "--count", "2", "--elements", "20000")
    results += bench("E", "--only", "300 pass")
    assert len(results) == 7
    rungs = bench("fresh-gather", "fresh-iou", "--count", "1", "--elements", "9000", "--rungs", "1")
    assert len({rung.case for rung in rungs}) == 4
    assert rungs[3].target == 1.5 * rungs[2].time
    assert all(result.time > 0 and result.floor > 0 and result.launches for result in results)

    page = tmp_path / "performance.md"
    page.write_text("<!-- table fresh-iou -->\nold\n<!-- end -->\n")
    monkeypatch.setattr(report, "DOCS", tmp_path)
    monkeypatch.setattr("sys.argv", ["report", str(tmp_path / "results.json")])
    report.main()
    assert f"| {rungs[3].case} |" in page.read_text() and "old" not in page.read_text()


@pytest.mark.parametrize("device", ["opencl:0", "cuda:1"])
def test_only_a_cuda_device_gets_a_chart(device, tmp_path, monkeypatch):
    rows = [Result(table, table, device, 2, 1, {"torch": 6}, None, 1, 0, []) for table in "ABCDE"]
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"devices": {device: "Acme"}, "results": list(map(asdict, rows))}))
    (tmp_path / "performance.md").write_text("")
    monkeypatch.setattr(report, "DOCS", tmp_path)
    monkeypatch.setattr("sys.argv", ["report", str(path)])
    report.main()
    charts = [chart.read_text() for chart in tmp_path.glob("*.svg")]
    assert ["Acme" in chart for chart in charts] == [True] * device.startswith("cuda")


def test_two_devices_of_one_back_end_are_refused(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["bench", "--device", "opencl:0", "--device", "opencl:1"])
    with pytest.raises(SystemExit):
        parse_arguments()
    assert "one CUDA device and one OpenCL device" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("indices", "right"),
    [([1, 3, 0], True), ([3, 1, 0], False), ([1, 3, 2], False), ([1, 1, 0], False)],
)
def test_the_topk_check_knows_the_order_of_ties(indices, right):
    keys = np.array([5, 9, 5, 9], "f4")
    assert TopK((4,), 3).verify(None, [keys], [keys[indices], np.array(indices)]) == right


@pytest.mark.parametrize(
    ("order", "right"), [([0, 2, 1], True), ([2, 0, 1], False), ([0, 0, 1], False)]
)
def test_the_sort_check_knows_stability(order, right):
    keys = np.array([[5, 9, 5]], "f4")
    assert Sort((1, 3)).verify(None, [keys], [keys[:, order], np.array([order])]) == right


def test_the_sort_check_keeps_keys_in_their_segments():
    case = Sort((1, 60), segments=6, lopsided=True)
    keys = case.make_inputs()[0]
    within, across = np.lexsort((keys[0], case.segment_of_each())), keys[0].argsort()
    assert case.verify(None, [keys], [keys[:, within], within[None]])
    assert not case.verify(None, [keys], [keys[:, across], across[None]])


@pytest.mark.parametrize("preset", ["yolov8", "faster-rcnn", "rtdetr"])
def test_an_eager_peer_finds_the_same_boxes(preset):
    torch = pytest.importorskip("torch")
    case = Preset(preset)
    inputs = case.make_inputs()
    names = SCENES[preset](np.random.default_rng(0))
    found = topsel.Detector(preset)(**dict(zip(names, inputs, strict=True)))
    [(boxes, scores, _)] = case.with_torchvision(*map(torch.from_numpy, inputs))
    assert len(scores) == found.count[0]
    np.testing.assert_allclose(boxes, found.boxes[0, : len(scores)], rtol=1e-4, atol=1e-3)
