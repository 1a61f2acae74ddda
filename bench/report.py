"""Rewrites the tables of docs/performance.md, and its chart, from a run's JSON."""

import json
import re
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .case import Result

DOCS = Path(__file__).parents[1] / "docs"


def figure(microseconds: float | None) -> str:
    if not microseconds:
        return ""
    return f"{microseconds:.1f}" if microseconds < 100 else f"{microseconds:.0f}"


def peer_cells(result: Result) -> list[str]:
    peer = result.best_peer
    return [f"{figure(peer[1])} {peer[0]}", f"{peer[1] / result.time:.1f}"] if peer else ["", ""]


def table(results: list[Result]) -> str:
    """A row for each case, with its CUDA result's floor, target and peer."""
    lines = [
        "| case | CUDA | target | floor | best peer | speed-up | OpenCL |",
        "| --- |" + " ---: |" * 6,
    ]
    for case in dict.fromkeys(result.case for result in results):
        cuda, opencl = (
            next((r for r in results if r.case == case and r.device.startswith(name)), None)
            for name in ("cuda", "opencl")
        )
        cells = [figure(opencl.target if opencl else None), "", "", ""]
        if cuda:
            cells = [figure(cuda.target), figure(cuda.floor), *peer_cells(cuda)]
        rival = opencl and opencl.best_peer
        last = figure(opencl.time if opencl else None) + (
            f" ({figure(rival[1])} {rival[0]})" if rival else ""
        )
        lines.append(f"| {' | '.join([case, figure(cuda.time if cuda else None), *cells, last])} |")
    return "\n".join(lines)


def cpu_table(results: list[Result]) -> str:
    lines = ["| case | PoCL | best peer | speed-up |", "| --- |" + " ---: |" * 3]
    for result in results:
        cells = [result.case, figure(result.time), *peer_cells(result)]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_chart(results: list[Result], device_name: str) -> None:
    bars = [
        (r.case, r.best_peer[1] / r.time, r.best_peer[0].split()[0])
        for r in reversed(results)
        if r.table in tuple("ABCDE") and r.best_peer and "unsorted" not in r.case
    ]
    chart = Figure(figsize=(8, 0.2 * len(bars) + 1), layout="constrained")
    axes = chart.subplots()
    cases, ratios, peers = zip(*bars, strict=True)
    colours = ["#2a7ab0" if ratio >= 1 else "#c8643c" for ratio in ratios]
    drawn = axes.barh(cases, [ratio - 1 for ratio in ratios], left=1, color=colours)
    labels = [f"{ratio:.1f}x {peer}" for ratio, peer in zip(ratios, peers, strict=True)]
    axes.bar_label(drawn, labels, padding=3, fontsize=8)
    axes.set(xscale="log", xlim=(min(ratios) / 3, max(ratios) * 4), ylim=(-1, len(bars)))
    axes.set_title(f"Speed-up on the best peer\n{device_name}, CUDA", fontsize=10)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.tick_params(labelsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "topsel"}):
        chart.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    reports = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
    results = [Result(**row) for report in reports for row in report["results"]]
    page = DOCS / "performance.md"
    text = page.read_text()
    for name in dict.fromkeys(result.table for result in results):
        write = cpu_table if name == "cpu" else table
        body = write([result for result in results if result.table == name])
        text = re.sub(
            f"(<!-- table {name} -->\n).*?(<!-- end -->)",
            rf"\g<1>{body}\n\g<2>",
            text,
            flags=re.DOTALL,
        )
    page.write_text(text)
    on_cuda = [result for result in results if result.device.startswith("cuda")]
    if {result.table for result in on_cuda} >= set("ABCDE"):
        names = {device: name for report in reports for device, name in report["devices"].items()}
        draw_chart(on_cuda, names[on_cuda[0].device])


if __name__ == "__main__":
    main()
