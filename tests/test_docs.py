"""The manual's Python runs, its C compiles, its commands are understood, and its links lead
somewhere."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import topsel

from bench.__main__ import chosen_cases, parse_arguments

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for code in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_block_is_in_a_language_that_goes_unchecked(page):
    openings = re.findall("```(.*)", page.read_text())[::2]
    assert set(openings) <= {"c", "python", "sh"}


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def readers_arrays(page):
    """What a page supposes that its reader has."""
    rng = np.random.default_rng(0)

    def random(*shape):
        return rng.random(shape, np.float32)

    rows = [360, 90]
    flat = {"boxes": random(40, 4), "scores": random(40), "labels": rng.integers(0, 3, 40)}
    return (
        flat
        | {
            "README": lambda: {"logits": random(2, 100), "tensor": random(1, 84, 8400)},
            "heads": lambda: {"output": random(1, 5040, 8)},
            "classifier": lambda: {"logits": random(2, 100)},
            "onnx": lambda: {"boxes": random(1, 40, 4), "scores": random(1, 2, 40)},
            "python": lambda: {
                **{name: random(2, 100) for name in ("x", "keys")},
                **{name: random(3, 5) for name in "ab"},
                "k": 100,
                "tensor": random(1, 84, 8400),
                "rotated": random(40, 5),
                "batch": random(2, 40, 4),
                "batch_scores": random(2, 40),
            },
            "moving": lambda: torchvision_outputs(random, rows),
        }[page]()
    )


def torchvision_outputs(random, rows):
    tensor = pytest.importorskip("torch").from_numpy
    widths = {"cls_logits": 3, "bbox_regression": 4}
    return {
        "outputs": {name: tensor(random(1, sum(rows), width)) for name, width in widths.items()},
        "anchors": tensor(random(sum(rows), 4)),
        "rows_per_level": rows,
        "image": tensor(np.array([[0, 0, 1, 1, 64, 64]], np.float32)),
    }


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs_and_finds_something(code, request):
    names = {"topsel": topsel, **readers_arrays(request.node.callspec.id.rstrip("0123456789"))}
    exec(code, names)
    assert names["found"].count.sum() > 0


@pytest.mark.parametrize("code", blocks("c"))
def test_c_compiles(code):
    program = f"""#include <topsel/topsel.h>
    void use(topsel_context *context, topsel_plan *plan, topsel_head head,
             topsel_head_tensor tensor, topsel_detect_args args, topsel_buffer workspace,
             topsel_stream stream) {{ {{ {code} }} }}"""
    compiler = ["cc", "-Wall", "-Werror", "-fsyntax-only", "-I", ROOT / "include", "-xc", "-"]
    subprocess.run(compiler, input=program, text=True, check=True)


@pytest.mark.parametrize("code", blocks("sh"))
def test_shell_parses(code):
    subprocess.run(["bash", "-n"], input=code, text=True, check=True)


def commands(program):
    """The arguments of each use of it."""
    lines = {line for block in blocks("sh") for line in block.values[0].splitlines()}
    uses = (line.partition(f"{program} ")[2] for line in sorted(lines))
    found = [shlex.split(use, comments=True) for use in uses if use]
    assert found
    return found


# The tool's own tests run the self-test.
@pytest.mark.parametrize("arguments", [a for a in commands("topsel") if "selftest" not in a])
def test_the_tool_takes_the_command(arguments):
    tool = Path(os.environ["TOPSEL_BUILD"]) / "tools" / "topsel"
    assert subprocess.check_output([tool, *arguments])


@pytest.mark.parametrize("arguments", commands("build/tests/topsel-tests"))
def test_the_suite_takes_the_command(arguments):
    suite = Path(os.environ["TOPSEL_BUILD"]) / "tests" / "topsel-tests"
    subprocess.run([suite, *arguments, "--only", "no test"], check=True)


@pytest.mark.parametrize("arguments", commands("scripts/bench"))
def test_the_benchmark_finds_cases_for_the_command(arguments, monkeypatch):
    monkeypatch.setattr("sys.argv", ["bench", *arguments])
    parsed = parse_arguments()
    assert {table for table, _ in chosen_cases(parsed)} == set(parsed.tables) - {"latency"}
