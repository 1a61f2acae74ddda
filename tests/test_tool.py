"""The topsel command, from the build folder that TOPSEL_BUILD names."""

import json
import os
import pty
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TOPSEL_BUILD", "build")).resolve()


def topsel(*arguments, status=0, **environment):
    result = subprocess.run(
        [BUILD / "tools/topsel", *arguments],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def as_json(*arguments, **keywords):
    return json.loads(topsel(*arguments, "--json", **keywords).stdout)


@pytest.mark.parametrize("command", ["devices", "plan", "presets", "selftest"])
def test_each_command_has_help(command):
    assert command in topsel("--help").stdout
    assert f"usage: topsel {command}" in topsel(command, "--help").stdout


def test_devices_marks_one_default():
    (default,) = [device for device in as_json("devices") if device["default"]]
    assert f"* {default['id']}" in topsel("devices").stdout
    assert default["local_memory"] >= 4096


def test_presets_have_tensors_and_defaults():
    (ssd,) = as_json("presets", "ssd")
    assert ssd in as_json("presets")
    assert ssd["tensors"][1] == {"name": "boxes", "shape": "[batch, N, 4]", "optional": False}
    assert (ssd["defaults"]["iou_threshold"], ssd["defaults"]["max_out"]) == (0.6, 100)
    assert "[batch, 4 + C, N]" in topsel("presets").stdout


def test_listed_defaults_are_the_options_that_give_the_preset(monkeypatch):
    """Each preset's listing, put on top of itself, changes no result."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "python/tests")
    cases, package = import_module("head_cases"), import_module("topsel")
    presets = as_json("presets")
    assert len(presets) == len(cases.HEADS)
    for preset in presets:
        name = preset["name"]
        options = {key: value for key, value in preset["defaults"].items() if value is not None}
        detector = package.Detector(name, **options | cases.OPTIONS.get(name, {}))
        tensors, expected = cases.preset_case(name)
        cases.assert_matches(detector(**tensors), expected)


@pytest.mark.parametrize(
    ("words", "strategy"),
    [
        ("topk 2x6145x64:bf16 --k 768 --axis 1", "strategy topk_"),
        ("topk 64x6144 --k 8 --unsorted --strategy topk_sort", "strategy topk_sort"),
        ("sort 100000:u64 --payload 8 --segments 10", "strategy sort_"),
        ("nms 2x1000x7 --max-out 50", "strategy nms_"),
        ("yolov8 output=1x84x8400:f16", "strategy filter_"),
        ("yolox output=11970x13 --width 960 --height 608 --max-out 9", "strategy filter_"),
        (
            "rpn scores=9x1 boxes=9x4 anchors=9x4 scores_1=3x1 boxes_1=3x4 anchors_1=3x4 image=6",
            "launch topsel_nms_line_up_capped",
        ),
    ],
)
def test_an_imagined_device_needs_no_driver(words, strategy):
    limits = "--local-memory", "16K", "--compute-units", "5"
    no_driver = {"TOPSEL_OPENCL_LIBRARY": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}
    plan = as_json("plan", *words.split(), *limits, **no_driver)
    assert "imagined: 5 compute units, 16384 local bytes" in plan["description"][0]
    assert any(line.startswith(strategy) for line in plan["description"])
    assert plan["description"][-1] == f"workspace: {plan['workspace_bytes']} bytes"


def test_a_plan_is_for_the_default_device():
    (default,) = [device for device in as_json("devices") if device["default"]]
    assert f"sort on {default['id']}: " in topsel("plan", "sort", "100").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rank", 'no command "rank"'),
        ("devices --all", "no option --all"),
        ("devices cuda", '"cuda" was not expected'),
        ("presets yolo", '"yolo"'),
        ("selftest --cases 0", '--cases is "0"'),
        ("selftest --seed", "--seed needs a value"),
        ("plan", "needs an operation"),
        ("plan topk 10", "needs --k"),
        ("plan topk 3 --k 4", "k is 4, but the axis has 3"),
        ("plan topk 3x --k 1", 'a size is ""'),
        ("plan topk 3:half --k 1", '"half"'),
        ("plan sort 10 --k 1", "sort has no use for --k"),
        ("plan sort 10 --local-memory 1K", "local_memory is 1024"),
        ("plan ssd scores=10x3", '"boxes"'),
        ("plan ssd 10x3", "NAME=SHAPE"),
        ("plan yolox output=8400x6 --max-out 9 --width 640", "--width and --height go together"),
    ],
)
def test_mistakes_are_named(words, message):
    result = topsel(*words.split(), status=2)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("words", ["presets ssd", "presets ssd --json", "--version"])
def test_output_that_cannot_be_written_is_a_failure(words):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [BUILD / "tools/topsel", *words.split()], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert result.returncode == 1 and "could not be written" in result.stderr


def test_selftest_passes_and_shows_progress_only_on_a_terminal():
    result = topsel("selftest", "--json")
    report = json.loads(result.stdout)
    assert report["passed"] and len(report["strategies"]) >= 8 and not result.stderr
    header = (Path(__file__).parents[1] / "oracle/fixed_cases.h").read_text()
    assert f"(0x{report['digest']['value'].upper()})" in header
    screen, terminal = pty.openpty()
    subprocess.run(
        [BUILD / "tools/topsel", "selftest", "--cases", "2"], stderr=terminal, check=True
    )
    assert b"2 of 2" in os.read(screen, 4096)


def test_selftest_fails_when_a_kernel_is_wrong():
    wrong = {
        "TOPSEL_OPENCL_LIBRARY": str(BUILD / "tests/libwrong_compiler.so"),
        "TOPSEL_CACHE_DIR": "",
    }
    report = as_json("selftest", "--device", "opencl:0", "--cases", "30", status=1, **wrong)
    results = {row["strategy"]: row for row in report["strategies"]}
    assert not report["passed"] and results["iou_squares"]["passed"]
    assert not report["digest"]["passed"] and ", not " in report["digest"]["failure"]
    assert ", not " in results["topk_best"]["failure"] and "seed" in results["topk_best"]["failure"]
